#include "runtime/exec/file_scan.h"

#include <algorithm>
#include <bit>
#include <span>

#include "runtime/exec/control.h"
#include "runtime/exec/job.h"
#include "runtime/exec/stage_runner.h"

namespace millrace::rt {

namespace {

bool mayMatch(const Feed& feed, std::span<const Bounds> bounds) {
  std::vector<Cell> cells;
  std::vector<Knowledge> knowledge;
  for (const Bounds& column : bounds) {
    cells.insert(cells.end(), {column.least, column.greatest});
    knowledge.push_back(column.knowledge);
  }
  Task task;
  guardStack(task);
  try {
    return feed.mayMatch(task, {.fields = {.rows = 2}, .cells = cells.data(), .cellStride = 2}, knowledge.data()) != 0;
  } catch (const JobError&) {
    // If a row makes the filter fail too, that is the place to say so.
    return true;
  }
}

std::vector<Condition> conditionsOf(const Feed& feed) {
  Task task;
  guardStack(task);
  try {
    feed.giveConditions(task);
  } catch (const JobError&) {
    return {};
  }
  return std::move(task.conditions);
}

void markJsonText(Reading& reading) {
  for (const std::string& name : reading.options.jsonText) {
    const auto column =
        std::ranges::find(reading.columns, name, [](const ReadColumn& each) { return each.shape.name; });
    if (column == reading.columns.end() || !column->shape.is(Shape::Kind::String))
      throw JobError("`json_text=` names " + showValue(name) + ", which is not a `string` column");
    column->shape.text = Shape::Text::Json;
  }
}

}  // namespace

Reading readingFor(Job& job, const Feed& feed) {
  const Job::Files& files = job.files.at(feed.id);
  Reading reading{.files = files.list,
                  .options = files.options,
                  .takesFields = feed.takesFields != 0,
                  .ignoresOrder = feed.ignoresOrder != 0,
                  .note = [&job](const std::string& text) { job.notes.add(text); }};
  for (const Column& column : std::span(feed.columns, static_cast<std::size_t>(feed.columnCount)))
    reading.columns.push_back({.shape = unpackShape(column.shape), .isUsed = column.isUsed != 0});
  if (feed.mayMatch != nullptr)
    reading.mayMatch = [&feed](std::span<const Bounds> bounds) { return mayMatch(feed, bounds); };
  if (feed.giveConditions != nullptr) reading.conditions = conditionsOf(feed);
  markJsonText(reading);
  startScan(job, feed.id, reading);
  return reading;
}

void rt_require_text(Task& task, std::int64_t column, std::int64_t test, Str value) {
  task.conditions.emplace_back(column, static_cast<Condition::Test>(test), std::string(value.view()));
}

void rt_require_word(Task& task, std::int64_t column, std::int64_t test, std::int64_t value) {
  task.conditions.emplace_back(column, static_cast<Condition::Test>(test), value);
}

void rt_require_float(Task& task, std::int64_t column, std::int64_t test, double value) {
  rt_require_word(task, column, test, std::bit_cast<std::int64_t>(value));
}

}  // namespace millrace::rt
