// Figures as people read them.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "runtime/watch/statistics.h"

namespace millrace::rt {

/// 1,234,567
[[nodiscard]] std::string spellCount(std::int64_t count);
/// 12.3 MB, in powers of 1,000.
[[nodiscard]] std::string spellBytes(double bytes);
/// 4 ms, 1.25 s or 3 min 20 s.
[[nodiscard]] std::string spellSeconds(double seconds);
/// "about 1,200 rows (3.5%)"
[[nodiscard]] std::string spellWeight(const HeavyKey& key, const StageStatistics& stage);
/// "0.52 s on 2 threads"
[[nodiscard]] std::string spellTotal(const Statistics& statistics);

using Figures = std::array<std::string, 8>;
/// The headings, and then a row for each stage.
[[nodiscard]] std::vector<Figures> figuresOf(const Statistics& statistics);

}  // namespace millrace::rt
