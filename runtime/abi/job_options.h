#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace millrace::rt {

/// True for a name that belongs to an option of every job, so that no `param` can have it.
inline bool isJobOption(std::string_view name) {
  constexpr std::array<std::string_view, 9> kNames = {"threads", "memory", "temp_dir", "temp-dir", "quiet",
                                                      "stats",   "report", "library",  "help"};
  return std::ranges::contains(kNames, name);
}

}  // namespace millrace::rt
