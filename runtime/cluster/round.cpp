#include "runtime/cluster/round.h"

#include <algorithm>
#include <chrono>
#include <deque>

#include "runtime/cluster/task.h"
#include "runtime/cluster/wire.h"
#include "runtime/columns/guessed_fields.h"
#include "runtime/exec/job.h"
#include "runtime/exec/run_stage.h"

namespace millrace::rt {
namespace {

using Kind = Frame::Kind;
using Clock = std::chrono::steady_clock;

struct TooMuchForHere : std::exception {};

class LocalLink final : public TaskLink {
 public:
  explicit LocalLink(std::vector<Frame> frames) : frames_(std::move(frames)) {}

  Frame next() override { return next_ < frames_.size() ? frames_[next_++] : Frame(); }
  void send(const Frame& /*frame*/) override { throw TooMuchForHere(); }
  void poll() override {
    if (Clock::now() > deadline_) throw TooMuchForHere();
  }

 private:
  std::vector<Frame> frames_;
  std::size_t next_ = 0;
  Clock::time_point deadline_ = Clock::now() + std::chrono::seconds(1);
};

[[noreturn]] void raiseAgain(const Failure& failure) {
  const auto raiseAt = [&](auto error) {
    error.setContext(failure.context);
    throw std::move(error);
  };
  if (failure.value) raiseAt(Contradiction(failure.message, failure.column, *failure.value));
  raiseAt(JobError(failure.message, failure.site.c_str()));
  std::unreachable();
}

Slice sliceOf(Yield yield, std::shared_ptr<SparkRun> run, std::int32_t index, bool hasFailed) {
  const bool isHere = !yield.carried.empty() || yield.bytes == 0;
  return {.run = isHere ? nullptr : std::move(run), .index = index, .hasFailed = hasFailed, .yield = std::move(yield)};
}

}  // namespace

bool Round::Boundary::fits(const TaskPlan& task, const Attempt& attempt) const {
  const Report& report = attempt.report;
  if (attempt.rowsLeft != rowsLeft && report.rowCount >= std::min(attempt.rowsLeft, rowsLeft)) return false;
  if (!report.span || report.span->begin == 0 || !place) return true;
  const std::optional<FileSpan::Place>& from = report.span->from;
  if (!from) return place->offset >= task.order.span.value().end && !report.failure;
  return report.span->hasToldLine || report.failure ? from == place : from->offset == place->offset;
}

void Round::Boundary::pass(const Attempt& attempt) {
  if (rowsLeft) *rowsLeft -= std::min(*rowsLeft, attempt.report.rowCount);
  const std::optional<FileSpan>& span = attempt.report.span;
  if (!span || span->begin == 0) {
    place = span ? span->to : std::nullopt;
  } else if (place && span->from && span->to) {
    place = {.offset = span->to->offset,
             .line = place->line + span->to->line - span->from->line,
             .record = place->record + span->to->record - span->from->record};
  }
}

std::vector<Frame> Round::sharedFrames(const RoundOrder& given, bool withGlobals) {
  std::vector<Frame> frames{{.kind = Kind::RoundOrder, .piece = copyToPiece(wire::encode(given))}};
  if (withGlobals) {
    Task writer;
    job_.program.stages[order.stage].saveGlobals(writer);
    frames.push_back({.kind = Kind::Globals, .piece = writer.output.take().front()});
  }
  frames.append_range(sides);
  return frames;
}

std::optional<bool> Round::tryHere(const TaskPlan& task, const Accept& accept) {
  const bool isElsewhere = std::ranges::any_of(task.inputs, [](const Slice& slice) { return slice.run != nullptr; });
  if (isElsewhere || task.bytes > sizes_.smallBytes || !task.order.files.empty() || order.work == Work::Write)
    return std::nullopt;
  RoundOrder here = order;
  here.carriedBytes = sizes_.smallBytes;
  here.files.reset();
  TaskPlan limited = task;
  limited.order.rowsLeft = rowsLeft;
  std::vector<Frame> frames = sharedFrames(here, /*withGlobals=*/false);
  frames.append_range(limited.frames());
  LocalLink link(std::move(frames));
  Attempt attempt;
  try {
    attempt.report = runTask(job_.program, {.tempDir = job_.options.tempDir}, link);
  } catch (const TooMuchForHere&) {
    return std::nullopt;
  }
  // A task's blocks are large, and would stay for the sake of a few rows.
  for (Piece& piece : attempt.report.rows.carried) piece = copyToPiece(piece.bytes, piece.part);
  if (onProgress) onProgress(task);
  return settle(std::move(attempt), accept);
}

bool Round::run(std::vector<TaskPlan> tasks, const Accept& accept) {
  if (rowsLeft == 0) return false;
  if (const std::optional<bool> wantsMore = tasks.size() == 1 ? tryHere(tasks.front(), accept) : std::nullopt)
    return *wantsMore;
  order.carriedBytes = order.work == Work::Write ? 0 : sizes_.smallBytes / std::max(tasks.size(), 1UZ);
  std::vector<std::optional<Attempt>> attempts(tasks.size());
  Boundary boundary{.rowsLeft = rowsLeft};
  // The first task may well give all that a limit wants.
  for (std::size_t next = 0, wave = rowsLeft ? 1 : tasks.size(); next < tasks.size();) {
    std::optional<Attempt>& first = attempts[next];
    if (!first || !boundary.fits(tasks[next], *first)) {
      const std::size_t count = std::min(wave, tasks.size() - next);
      attempt(std::span(tasks).subspan(next, count), std::span(attempts).subspan(next, count), boundary);
      wave = std::min(4 * wave, tasks.size());
      continue;
    }
    boundary.pass(*first);
    ++next;
    if (!settle(*std::exchange(first, std::nullopt), accept)) return false;
  }
  return true;
}

// The boundary is sure only before the first task. After that, it is what the attempts so far suggest.
void Round::attempt(std::span<TaskPlan> tasks, std::span<std::optional<Attempt>> attempts, Boundary boundary) {
  std::vector<const TaskPlan*> batch;
  for (std::size_t i = 0; i < tasks.size() && boundary.rowsLeft != 0; ++i) {
    TaskOrder& given = tasks[i].order;
    const std::optional<Attempt>& last = attempts[i];
    if (!last || !boundary.fits(tasks[i], *last)) {
      given.rowsLeft = boundary.rowsLeft;
      if (given.span) given.span->from = given.span->begin == 0 ? std::nullopt : boundary.place;
      batch.push_back(&tasks[i]);
    }
    if (last && last->report.failure) break;
    last ? boundary.pass(*last) : boundary.place.reset();
  }
  std::vector<std::pair<std::size_t, Report>> reports;
  const auto run = spark_.run(sharedFrames(order, needsGlobals), batch, [&](std::size_t index, Report report) {
    if (onProgress && !attempts[batch[index] - tasks.data()]) onProgress(*batch[index]);
    reports.emplace_back(index, std::move(report));
  });
  for (auto& [index, report] : reports) {
    attempts[batch[index] - tasks.data()] = {.report = std::move(report),
                                             .rowsLeft = batch[index]->order.rowsLeft,
                                             .run = run,
                                             .index = static_cast<std::int32_t>(index)};
  }
}

void Round::keepTraces(const Attempt& attempt) {
  const Report& report = attempt.report;
  const std::int64_t id = order.work == Work::Feed ? job_.program.stages[order.stage].stage->feeds[order.feed].id : 0;
  const auto forEachPiece = [&](Kind kind, const Yield& yield,
                                const std::function<void(MorselOutput&, std::string_view)>& read) {
    spark_.fetch(kind, std::array{sliceOf(yield, attempt.run, attempt.index, report.failure.has_value())},
                 [&](const Piece& piece) {
                   MorselOutput output;
                   read(output, piece.bytes);
                   rt::keepTraces(job_, id, output);
                   return true;
                 });
  };
  forEachPiece(Kind::Printed, report.printed,
               [](MorselOutput& output, std::string_view text) { output.printed = text; });
  forEachPiece(Kind::BadRows, report.skipped, [](MorselOutput& output, std::string_view bytes) {
    for (wire::Reader reader{bytes}; !reader.bytes.empty();) {
      auto [table, row] = reader.get<SkippedRow>();
      if (table) {
        output.rejected.emplace_back(*table, std::move(row));
      } else {
        output.unreadable.push_back(std::move(row));
      }
    }
  });
  for (const auto& [name, total] : report.counters) job_.counters.add(name, total);
  for (const std::string& note : report.notes) job_.notes.add(note);
  if (order.work == Work::Feed) job_.watcher.addTask(report.statistics);
}

bool Round::settle(Attempt attempt, const Accept& accept) {
  keepTraces(attempt);
  Report& report = attempt.report;
  if (rowsLeft) *rowsLeft -= report.rowCount;
  Slice rows = sliceOf(std::move(report.rows), attempt.run, attempt.index, report.failure.has_value());
  rows.recordCount = report.recordCount;
  rows.keys = std::move(report.keys);
  // The rows before an error count too: they may be all that was needed.
  if (!accept(report, std::move(rows)) || rowsLeft == 0) return false;
  if (report.failure) raiseAgain(*report.failure);
  return true;
}

Round::Accept Round::addingTo(Dataset& rows) {
  return [&rows](Report& /*report*/, Slice slice) {
    if (slice.yield.bytes != 0) rows.push_back(std::move(slice));
    return true;
  };
}

Dataset Round::collect(std::vector<TaskPlan> tasks) {
  Dataset rows;
  run(std::move(tasks), addingTo(rows));
  return rows;
}

std::vector<TaskPlan> Round::shuffle(std::vector<TaskPlan> tasks) {
  const std::uint64_t bytes = bytesIn(tasks);
  const std::size_t count = order.splitters.size();
  const auto run = spark_.shuffle(sharedFrames(order, /*withGlobals=*/false), std::move(tasks), count);
  std::vector<TaskPlan> partitions;
  for (std::int32_t i = 0; std::cmp_less(i, count); ++i)
    partitions.push_back({.inputs = {{.run = run, .index = i}}, .bytes = bytes / count});
  return partitions;
}

}  // namespace millrace::rt
