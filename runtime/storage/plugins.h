#pragma once

#include <filesystem>

#include "runtime/abi/carried_plugin.h"

namespace millrace::rt {

/// Throws JobError.
[[nodiscard]] const void* loadPluginExports(Plugin plugin);

template <typename Exports, Plugin Which>
const Exports& loadPlugin() {
  static const void* const kExports = loadPluginExports(Which);
  return *static_cast<const Exports*>(kExports);
}

/// Where the runtime library was loaded from.
[[nodiscard]] std::filesystem::path runtimeFolder();

}  // namespace millrace::rt
