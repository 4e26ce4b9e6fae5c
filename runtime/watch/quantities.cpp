#include "runtime/watch/quantities.h"

#include <format>
#include <ranges>

namespace millrace::rt {

std::string spellCount(std::int64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string spellBytes(double bytes) {
  constexpr std::array kUnits{"B", "kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  return std::format("{:.{}f} {}", bytes, unit != 0 && bytes < 99.95 ? 1 : 0, kUnits.at(unit));
}

std::string spellSeconds(double seconds) {
  const auto whole = static_cast<std::int64_t>(seconds);
  if (whole >= 3600) return std::format("{} h {} min", whole / 3600, whole / 60 % 60);
  if (whole >= 60) return std::format("{} min {} s", whole / 60, whole % 60);
  if (whole >= 1) return std::format("{:.{}f} s", seconds, whole < 10 ? 2 : 0);
  return std::format("{:.{}f} ms", seconds * 1000, seconds < 0.01 ? 1 : 0);
}

std::string spellWeight(const HeavyKey& key, const StageStatistics& stage) {
  return std::format("{}{} {} ({:.1f}%)", stage.areKeysEstimated ? "about " : "", spellCount(key.rows),
                     key.rows == 1 ? "row" : "rows",
                     100.0 * static_cast<double>(key.rows) / static_cast<double>(stage.groupedRows));
}

std::string spellTotal(const Statistics& statistics) {
  return std::format("{} {} on {} thread{}", statistics.hasFailed ? "failed after" : "ran for",
                     spellSeconds(statistics.seconds), statistics.threads, statistics.threads == 1 ? "" : "s");
}

std::vector<Figures> figuresOf(const Statistics& statistics) {
  const auto bytes = [](std::int64_t count) { return spellBytes(static_cast<double>(count)); };
  std::vector<Figures> rows{{"stage", "rows in", "bytes in", "rows out", "bytes out", "time", "memory", "spilled"}};
  for (const StageStatistics& stage : statistics.stages) {
    rows.push_back({std::to_string(rows.size()), spellCount(stage.rowsIn), bytes(stage.bytesIn),
                    spellCount(stage.rowsOut), bytes(stage.bytesOut), spellSeconds(stage.seconds),
                    bytes(stage.peakMemory), bytes(stage.spilledBytes)});
  }
  return rows;
}

}  // namespace millrace::rt
