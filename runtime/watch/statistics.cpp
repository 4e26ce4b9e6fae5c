#include "runtime/watch/statistics.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "runtime/watch/quantities.h"

namespace millrace::rt {

std::string spellStatistics(const Statistics& statistics) {
  const std::vector<Figures> rows = figuresOf(statistics);
  std::array<std::size_t, Figures().size()> widths{};
  for (const Figures& row : rows) {
    for (auto [width, cell] : std::views::zip(widths, row)) width = std::max(width, cell.size());
  }
  std::string text;
  for (const Figures& row : rows) {
    for (const auto [width, cell] : std::views::zip(widths, row))
      text += std::format("{:>{}}{}", cell, width, &cell == &row.back() ? "\n" : "  ");
  }
  for (const auto [index, stage] : std::views::enumerate(statistics.stages)) {
    text +=
        std::format("\nstage {}{}\n", index + 1, stage.runs == 1 ? "" : ", run " + spellCount(stage.runs) + " times");
    for (const std::string& step : stage.steps) text += "  " + step + "\n";
    if (!stage.heaviest.empty()) text += "  heaviest keys\n";
    for (const HeavyKey& key : stage.heaviest) text += std::format("    {}  {}\n", key.key, spellWeight(key, stage));
  }
  return text + "\nThe job " + spellTotal(statistics) + ".\n";
}

}  // namespace millrace::rt
