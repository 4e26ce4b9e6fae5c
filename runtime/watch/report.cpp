// The page of `--report`. All text from the script or its data goes through escaped().

#include <algorithm>
#include <format>
#include <ranges>

#include "runtime/abi/error.h"
#include "runtime/watch/quantities.h"
#include "runtime/watch/statistics.h"

namespace millrace::rt {

namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --bar: #3b82c4; --line: #8886; --faint: #8881 }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.5rem; margin-bottom: 0; overflow-wrap: anywhere }
h2 { font-size: 1.15rem; margin-top: 2rem }
h3 { font-size: 1rem; margin-bottom: .3rem }
section { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .75rem; text-align: right; white-space: nowrap; border-bottom: 1px solid var(--line) }
td.name { text-align: left; white-space: pre-wrap; overflow-wrap: anywhere; min-width: 9rem }
.bars { width: 100% }
.bars td.name { width: 30% }
.bars td:last-child { width: 13rem }
.track { position: relative; height: 1rem; min-width: 10rem; background: var(--faint) }
.track div { position: absolute; height: 100%; min-width: 2px; background: var(--bar) }
.box { box-sizing: border-box; height: 100%; padding: 6px 10px; border: 1px solid var(--bar); border-radius: 6px; background: Canvas }
.box div { height: 20px; font: 13px/20px ui-monospace, monospace; white-space: pre; overflow: hidden; text-overflow: ellipsis }
.box div:first-child { font: 600 14px/20px system-ui, sans-serif }
svg > path { fill: none; stroke: var(--bar); stroke-width: 1.5; marker-end: url(#arrow) }
marker { fill: var(--bar) }
</style>
)";

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : withoutPasswords(printable(text))) {
    safe += std::string_view("&<>\"'").contains(c) ? std::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return safe;
}

std::string section(std::string_view title, const std::string& body) {
  return body.empty() ? "" : std::format("<h2>{}</h2>\n<section>{}</section>\n", title, body);
}

struct Box {
  static constexpr std::size_t kWidth = 460;
  static constexpr std::size_t kGap = 36;

  std::size_t level = 0;
  /// The level of the lowest stage that reads it.
  std::size_t reach = 0;
  std::size_t left = 0;
  std::size_t top = 0;
  std::size_t height = 0;
};

/// Each stage lies below those that it reads, and keeps its column clear as far down as its arrows go. An input that a
/// loop comes back from does not count.
std::vector<Box> layOut(const std::deque<StageStatistics>& stages) {
  std::vector<Box> boxes;
  std::vector<std::size_t> heights(stages.size());
  for (const StageStatistics& stage : stages) {
    Box box{.height = (20 * (stage.steps.size() + 1)) + 14};
    const std::ranges::subrange inputs(stage.inputs.begin(), stage.inputs.lower_bound(boxes.size()));
    for (const std::size_t input : inputs) box.level = std::max(box.level, boxes[input].level + 1);
    for (const std::size_t input : inputs) boxes[input].reach = std::max(boxes[input].reach, box.level);
    box.reach = box.level + 1;
    heights[box.level] = std::max(heights[box.level], box.height + Box::kGap);
    boxes.push_back(box);
  }
  std::set<std::pair<std::size_t, std::size_t>> taken;
  for (auto [box, stage] : std::views::zip(boxes, stages)) {
    const auto levels = std::views::iota(box.level, box.reach);
    const auto isFree = [&](std::size_t left) {
      return std::ranges::none_of(levels, [&](std::size_t level) { return taken.contains({level, left}); });
    };
    if (!stage.inputs.empty() && isFree(boxes[*stage.inputs.begin()].left))
      box.left = boxes[*stage.inputs.begin()].left;
    while (!isFree(box.left)) box.left += Box::kWidth + Box::kGap;
    for (const std::size_t level : levels) taken.emplace(level, box.left);
    box.top = std::ranges::fold_left(std::views::take(heights, box.level), 0UZ, std::plus());
  }
  return boxes;
}

std::string diagram(const Statistics& statistics) {
  const std::vector<Box> boxes = layOut(statistics.stages);
  std::string arrows;
  std::string labels;
  std::size_t width = 0;
  std::size_t height = 0;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const Box& box = boxes[i];
    const StageStatistics& stage = statistics.stages[i];
    for (const std::size_t input : stage.inputs) {
      const Box& from = boxes[input];
      if (input < i) {
        arrows += std::format(R"(<path d="M{0} {1}V{4}C{0} {3} {2} {4} {2} {3}v10"/>)", from.left + (Box::kWidth / 2),
                              from.top + from.height, box.left + (Box::kWidth / 2), box.top - 11, box.top - Box::kGap);
      }
    }
    labels += std::format(R"(<foreignObject x="{}" y="{}" width="{}" height="{}"><div class="box">)"
                          "<div>Stage {}: {} rows in, {} out</div>",
                          box.left, box.top, Box::kWidth, box.height, i + 1, spellCount(stage.rowsIn),
                          spellCount(stage.rowsOut));
    for (const std::string& step : stage.steps) labels += std::format(R"(<div title="{0}">{0}</div>)", escaped(step));
    labels += "</div></foreignObject>\n";
    width = std::max(width, box.left + Box::kWidth);
    height = std::max(height, box.top + box.height);
  }
  if (boxes.empty()) return "The job ran no table steps.";
  return std::format(
      R"(<svg width="{}" height="{}"><marker id="arrow" markerWidth="6" markerHeight="6" refX="6" refY="3" )"
      R"(orient="auto"><path d="M0 0L6 3L0 6z"/></marker>{}{}</svg>)",
      width, height, arrows, labels);
}

std::string figures(const Statistics& statistics) {
  std::string rows;
  for (const Figures& row : figuresOf(statistics)) {
    const std::string_view tag = rows.empty() ? "th" : "td";
    rows += "<tr>";
    for (const std::string& cell : row) rows += std::format("<{0}>{1}</{0}>", tag, cell);
    rows += "</tr>\n";
  }
  return statistics.stages.empty() ? "" : "<table>" + rows + "</table>";
}

/// Both ends are shares of the track.
std::string bar(double begin, double end) {
  return std::format(R"(<div style="left:{:.2f}%;width:{:.2f}%"></div>)", 100 * begin,
                     100 * (std::min(end, 1.0) - begin));
}

std::string barRow(std::string_view name, const std::string& bars, const std::string& figure) {
  return std::format(R"(<tr><td class="name">{}</td><td><div class="track">{}</div></td><td>{}</td></tr>)",
                     escaped(name), bars, figure);
}

std::string barTable(const std::string& rows) {
  return rows.empty() ? "" : R"(<table class="bars">)" + rows + "</table>\n";
}

std::string timeline(const Statistics& statistics) {
  std::vector<std::string> bars(statistics.stages.size());
  for (const auto [stage, start, end] : statistics.runs)
    bars[stage] += bar(start / statistics.seconds, end / statistics.seconds);
  std::string rows = barRow("Whole job", bar(0, 1), spellSeconds(statistics.seconds));
  for (std::size_t i = 0; i < bars.size(); ++i)
    rows += barRow(std::format("Stage {}", i + 1), bars[i], spellSeconds(statistics.stages[i].seconds));
  return barTable(rows);
}

std::string skew(const Statistics& statistics) {
  std::string text;
  for (const auto [index, stage] : std::views::enumerate(statistics.stages)) {
    std::string rows;
    for (const HeavyKey& key : stage.heaviest)
      rows += barRow(key.key, bar(0, static_cast<double>(key.rows) / static_cast<double>(stage.groupedRows)),
                     spellWeight(key, stage));
    if (!rows.empty())
      text += std::format("<h3>Stage {}, of {} rows</h3>{}", index + 1, spellCount(stage.groupedRows), barTable(rows));
  }
  return text;
}

std::string counters(const Statistics& statistics) {
  std::string rows;
  for (const auto& [name, total] : statistics.counters.all())
    rows += std::format(R"(<tr><td class="name">{}</td><td>{}</td></tr>)", escaped(name), total);
  return rows.empty() ? "" : "<table>" + rows + "</table>";
}

}  // namespace

std::string reportPage(const Statistics& statistics) {
  return std::format("{0}<title>{1}</title>\n<h1>{1}</h1>\n<p>The job {2}.</p>\n", kHead, escaped(statistics.script),
                     spellTotal(statistics)) +
         section("Plan", diagram(statistics)) + section("Stages", figures(statistics)) +
         section("Timeline", timeline(statistics)) + section("Heaviest keys", skew(statistics)) +
         section("Counters", counters(statistics)) + "</html>\n";
}

}  // namespace millrace::rt
