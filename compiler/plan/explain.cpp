#include "compiler/plan/explain.h"

#include <array>
#include <format>
#include <utility>

#include "runtime/abi/error.h"

namespace millrace::plan {
namespace {

void append(std::string& list, const std::string& item) { list += (list.empty() ? "" : ", ") + item; }

std::string namesOf(Type row, const Columns& columns, bool wanted = true) {
  std::string names;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i] == wanted) append(names, types::isOpen(row->names[i]) ? "the open columns" : row->names[i]);
  }
  return names;
}

std::string place(Span span) { return std::format("line {}", span.file->positionOf(span.begin).line); }

/// A step as it was written, on one line.
std::string source(Span span) {
  std::string text;
  for (const char c : span.file->shownText().substr(span.begin, span.end - span.begin)) {
    const bool isSpace = c == ' ' || c == '\n' || c == '\r' || c == '\t';
    if (!isSpace || !text.ends_with(' ')) text += isSpace ? ' ' : c;
  }
  return text;
}

std::string orderOf(Type row, const std::vector<SortColumn>& columns) {
  std::string order;
  for (const SortColumn& each : columns)
    append(order, row->names[each.column] + (each.descending ? " descending" : ""));
  return order;
}

constexpr auto kGlossary = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"fold", "keeps a running result for each key, so memory grows with the keys and not with the rows."},
    {"shuffle", "holds every row, in memory or on disk, until each key's rows are together."},
    {"sort", "holds every row, in memory or on disk."},
    {"top-k", "holds only as many rows as the limit after it needs."},
    {"keep", "holds the rows, in memory or on disk, for a later stage."},
});

class Explainer {
 public:
  std::string run(const Plan& plan, const Schedule& schedule) && {
    for (const Sink& sink : plan.sinks) {
      text_ += std::format("{}{} at {}\n", text_.empty() ? "" : "\n",
                           sink.kind == Sink::Kind::Store ? "Result" : "Output", place(sink.span));
      stageCount_ = 0;
      explain(*schedule.lastStages.at(&sink));
    }
    if (text_.empty()) return "The script writes and shows no table.\n";
    text_ += "\nA stage takes each row through all of its steps at once, on every core.\n";
    for (const auto [verb, meaning] : kGlossary) {
      if (verbs_.contains(verb)) text_ += std::format("`{}` {}\n", verb, meaning);
    }
    return std::move(text_);
  }

  std::string stepsOf(const Stage& stage) && {
    isBrief_ = true;
    listSteps(stage);
    text_.pop_back();
    return std::move(text_);
  }

 private:
  void explain(const Stage& stage) {
    if (!explained_.insert(&stage).second) return;
    for (const Stage* need : stage.needs) explain(*need);
    text_ += std::format("  stage {}, one fused loop\n", ++stageCount_);
    listSteps(stage);
  }

  void listSteps(const Stage& stage) {
    forEachFlow(stage.flow, [&](const Flow& flow) { std::visit([&](const auto& step) { start(step); }, flow.step); });
    std::visit([&](const auto* to) { end(*to); }, stage.destination);
  }

  /// Without a verb, it is a remark on the line before.
  void line(const std::string& verb, const std::string& detail) {
    verbs_.insert(verb);
    if (!isBrief_ || !verb.empty())
      text_ += std::format("{}{:<8} {}\n", isBrief_ ? "" : "    ", verb, rt::printable(detail));
  }

  void start(const Scan& scan) {
    const auto* files = std::get_if<ReadFiles>(&scan.table->step);
    if (files == nullptr) {
      line("read", "the list at " + place(scan.table->span));
      return;
    }
    line("read", files->source + (files->options.contains("lines") ? " as lines" : ""));
    if (const std::string used = namesOf(scan.table->row, scan.columns); !used.empty()) line("", "parses " + used);
    if (const std::string unused = namesOf(scan.table->row, scan.columns, false); !unused.empty()) {
      line("", "skips " + unused + ", which nothing uses");
    }
    if (scan.giveConditions != nullptr)
      line("", "sends the filter's comparisons to the server, if this is a collection");
    if (scan.mayMatch != nullptr) line("", "passes over any partitions and row groups that the filter rules out");
    if (scan.sieve == nullptr) return;
    start(scan.sieve);
    line("", "runs as soon as " + namesOf(scan.table->row, scan.sieveColumns) + " is parsed");
  }

  void start(const Shuffle* shuffle) {
    line("reduce",
         shuffle->step().reducer->name + (shuffle->fold ? ", on each key's merged state" : ", on each key's rows"));
  }

  void start(const Kept* kept) {
    const Table& table = *kept->table;
    line("read", std::holds_alternative<Stored>(table.step) ? "the rows of `" + source(table.span) + "`"
                                                            : "the rows kept from " + place(table.span));
  }

  void start(const Sorting* sorting) { line("read", "the rows sorted at " + place(sorting->table->span)); }

  void start(const Sides* sides) {
    line("join", source(sides->table->span));
    line("", "probes a shared hash table, or goes through the shuffle if the right side is too large for one");
  }

  void start(const Table* table) {
    const tree::Function* block = blockOf(*table);
    if (block == nullptr) {
      line("union", source(table->span));
    } else if (block->span != table->span) {
      line("map", block->name);
    } else if (!block->name.empty()) {
      line(std::holds_alternative<Sieve>(table->step) ? "filter" : block->name, source(table->span));
    }
  }

  void end(const Sink& sink) { line(sink.kind == Sink::Kind::Store ? "store" : "output", source(sink.span)); }

  void end(const Kept& kept) {
    const auto* keep = std::get_if<Keep>(&kept.table->step);
    line("keep", keep != nullptr ? source(kept.table->span) : "these rows, which are used more than once");
  }

  void end(const Sorting& sorting) {
    const Type row = sorting.table->row;
    line(sorting.limitId ? "top-k" : "sort",
         "by " + orderOf(row, sorting.step().by) + ", carrying " + namesOf(row, sorting.columns));
  }

  void end(const Sides& sides) {
    line("keep", "these rows, as the right side of the join at " + place(sides.table->span));
  }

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
    const std::string sort = orderOf(row, step.sort);
    const std::string carried = namesOf(row, shuffle.rowColumns);
    line("shuffle",
         group + (sort.empty() ? "" : ", sorted by " + sort) + (carried.empty() ? "" : ", carrying " + carried));
    line("", "no combiner is derived from `" + step.reducer->name + "`: " + shuffle.obstacle);
  }

  std::string text_;
  std::set<const Stage*> explained_;
  std::set<std::string, std::less<>> verbs_;
  int stageCount_ = 0;
  bool isBrief_ = false;
};

}  // namespace

std::string explain(const Plan& plan, const Schedule& schedule) { return Explainer().run(plan, schedule); }

std::string stepsOf(const Stage& stage) { return Explainer().stepsOf(stage); }

std::string describe(const tree::Accumulator& accumulator) {
  using enum tree::Accumulator::Kind;
  switch (accumulator.kind) {
    case Sum: return "sum";
    case Count: return "count";
    case Variance: return "variance";
    case Sketch: return "sketch";
    case Least: return "minimum";
    case Greatest: return "maximum";
    case First: return "first value";
    case Last: return "last value";
    case Best: return accumulator.relation <= tree::Relation::LessEqual ? "lowest value" : "highest value";
  }
  std::unreachable();
}

}  // namespace millrace::plan
