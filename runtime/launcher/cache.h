#pragma once

// Where a built executable unpacks its libraries, so that later runs share their pages and write nothing.

#include <string>
#include <string_view>

namespace millrace::launcher {

/// `millrace` under XDG_CACHE_HOME or ~/.cache, created if need be.
/// Empty if there is none, or if a user other than this one and root could change what its path leads to.
[[nodiscard]] std::string privateCacheFolder();

/// The path of a file in that folder which holds exactly `bytes`. Empty if it cannot be written.
/// Any number of processes may store one name at once.
[[nodiscard]] std::string storeInCache(const std::string& folder, const std::string& name, std::string_view bytes);

/// The path of the file that storeInCache() has left under `name`, if it has `size` bytes; otherwise empty.
[[nodiscard]] std::string findInCache(const std::string& folder, const std::string& name, std::size_t size);

/// Removes the unpacked libraries that were used longest ago, if they come to much. Whoever needs one unpacks it again,
/// and a process that has it loaded keeps it.
void pruneLibraries(const std::string& folder);

}  // namespace millrace::launcher
