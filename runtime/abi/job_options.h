#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace millrace::rt {

/// True for a name that belongs to an option of every job, or of one on a cluster, so that no `param` can have it.
inline bool isJobOption(std::string_view name) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"threads", "memory", "temp_dir", "temp-dir", "quiet", "stats", "report",
                                       "library", "help", "streaming", "master", "conf"});
  return std::ranges::contains(kNames, name);
}

}  // namespace millrace::rt
