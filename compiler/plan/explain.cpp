#include "compiler/plan/explain.h"

#include <format>
#include <utility>

#include "runtime/abi/error.h"

namespace millrace::plan {
namespace {

void append(std::string& list, const std::string& item) { list += (list.empty() ? "" : ", ") + item; }

std::string namesOf(Type row, const Columns& columns, bool wanted = true) {
  std::string names;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i] == wanted) append(names, row->names[i]);
  }
  return names;
}

std::string place(Span span) { return std::format("line {}", span.file->positionOf(span.begin).line); }

/// A step as it was written, on one line.
std::string source(Span span) {
  std::string text;
  for (const char c : span.text()) {
    const bool isSpace = c == ' ' || c == '\n' || c == '\r' || c == '\t';
    if (!isSpace || !text.ends_with(' ')) text += isSpace ? ' ' : c;
  }
  return text;
}

class Explainer {
 public:
  std::string run(const Plan& plan, const Schedule& schedule) && {
    for (const Sink& sink : plan.sinks) {
      text_ += std::format("{}Output at {}\n", text_.empty() ? "" : "\n", place(sink.span));
      int number = 0;
      for (const Stage& stage : schedule.stages.at(&sink)) {
        text_ += std::format("  stage {}, one fused loop\n", ++number);
        std::visit([&](const auto& from) { start(from); }, stage.source);
        for (const Table* table : stage.mappers) map(*table);
        std::visit([&](const auto* to) { end(*to); }, stage.destination);
      }
    }
    return text_.empty() ? "The script writes and shows no table.\n" : std::move(text_);
  }

 private:
  void line(std::string_view verb, const std::string& detail) {
    text_ += std::format("    {:<9}{}\n", verb, rt::printable(detail));
  }

  void start(const Scan& scan) {
    const auto* files = std::get_if<ReadFiles>(&scan.table->step);
    if (files == nullptr) {
      line("read", "the list at " + place(scan.table->span));
      return;
    }
    const bool isLines = files->format == ReadFiles::Format::Lines;
    line("read", std::format("{} as {}", files->source, isLines ? "lines" : "delimited text"));
    if (const std::string used = namesOf(scan.table->row, scan.columns); !used.empty()) line("", "parses " + used);
    if (const std::string unused = namesOf(scan.table->row, scan.columns, false); !unused.empty()) {
      line("", "skips " + unused + ", which nothing uses");
    }
  }

  void start(const Shuffle* shuffle) {
    line("reduce",
         shuffle->step().reducer->name + (shuffle->fold ? ", on each key's merged state" : ", on each key's rows"));
  }

  void start(const Kept* kept) { line("read", "the rows kept from " + place(kept->table->span)); }

  void map(const Table& table) {
    const tree::Function& mapper = *std::get<Map>(table.step).mapper;
    const bool isBlock = mapper.span != table.span;
    line(isBlock ? "map" : mapper.name, isBlock ? mapper.name : source(table.span));
  }

  void end(const Sink& sink) { line("output", source(sink.span)); }

  void end(const Kept& /*kept*/) { line("keep", "these rows, so that what their step prints is printed once"); }

  void end(const Shuffle& shuffle) {
    const Reduce& step = shuffle.step();
    const Type row = shuffle.table->input->row;
    std::string group;
    for (const std::size_t column : step.group) append(group, row->names[column]);
    group = group.empty() ? "into one group" : "by " + group;
    if (shuffle.fold) {
      std::string state;
      for (const tree::Accumulator* each : shuffle.fold->accumulators) {
        const std::string name = each->targets.empty() ? "" : each->targets.front()->name;
        append(state, describe(*each) + (name.empty() ? "" : " `" + name + "`"));
      }
      line("fold", group + ", in a table per thread, keeping " + (state.empty() ? "only the keys" : state));
      line("", step.combiner ? "combiner `" + step.combiner->block->name + "` is proved not to change the answer"
                             : "combiner derived from `" + step.reducer->name + "`");
      return;
    }
    std::string sort;
    for (const SortColumn& each : step.sort)
      append(sort, row->names[each.column] + (each.descending ? " descending" : ""));
    const std::string carried = namesOf(row, shuffle.rowColumns);
    line("shuffle",
         group + (sort.empty() ? "" : ", sorted by " + sort) + (carried.empty() ? "" : ", carrying " + carried));
    line("", "no combiner is derived from `" + step.reducer->name + "`: " + shuffle.obstacle);
  }

  std::string text_;
};

}  // namespace

std::string explain(const Plan& plan, const Schedule& schedule) { return Explainer().run(plan, schedule); }

std::string describe(const tree::Accumulator& accumulator) {
  using enum tree::Accumulator::Kind;
  switch (accumulator.kind) {
    case Sum: return "sum";
    case Count: return "count";
    case Least: return "minimum";
    case Greatest: return "maximum";
    case First: return "first value";
    case Last: return "last value";
    case Best: return accumulator.relation <= tree::Relation::LessEqual ? "lowest value" : "highest value";
  }
  std::unreachable();
}

}  // namespace millrace::plan
