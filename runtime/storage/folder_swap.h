// Replacing the part files of a folder in one step.
#pragma once

#include <string>
#include <string_view>

namespace millrace::rt {

/// What makes a folder an ODPS table.
inline constexpr std::string_view kSchemaFileName = "__schema__";

/// Whether `name` is `part-`, five or more digits and the extension of a table format, perhaps compressed.
[[nodiscard]] bool isPartName(std::string_view name);

/// Beside a stand-in, for as long as it may be in its target's place, is a link of its name and this. The link says
/// "INODE/NAME" of the target.
inline constexpr std::string_view kMarkSuffix = ".swap";

struct SwapOutcome {
  /// 0 or an error number.
  int error = 0;
  /// The folders have changed places, and could not change back.
  bool isDisplaced = false;
};

/// Makes the files in `standIn` the only parts of the folder `target`. It allocates nothing.
///
/// If they are side by side, `standIn` is given links to the other entries, and the two change places; `target` takes
/// the new parts while it is out of sight, and they change back. So its path shows all the old parts or all the new,
/// while its other entries never move and it stays the folder that a shell may be in. Where folders cannot change
/// places (a mount point, NFS), the parts are renamed into it one by one.
[[nodiscard]] SwapOutcome swapParts(const std::string& standIn, const std::string& target, bool isBeside);

/// For a hidden path of a process that died. False if it is a folder that swapParts() displaced, and must stay.
[[nodiscard]] bool finishSwap(const std::string& hidden);

}  // namespace millrace::rt
