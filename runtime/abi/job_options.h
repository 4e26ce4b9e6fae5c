#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace millrace::rt {

/// What has an option of this name already, so that no `param` can have it, as a message calls that. Otherwise empty.
inline std::string_view ownerOfOption(std::string_view name, bool isSubmitted) {
  constexpr auto kOfEveryJob = std::to_array<std::string_view>(
      {"threads", "memory", "temp_dir", "temp-dir", "quiet", "stats", "report", "library", "help"});
  if (std::ranges::contains(kOfEveryJob, name)) return "every job";
  if (name == "streaming") return "every built executable";
  return isSubmitted && (name == "master" || name == "conf") ? "`mrc submit`" : "";
}

}  // namespace millrace::rt
