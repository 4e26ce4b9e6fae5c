#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "runtime/abi/linkage.h"

namespace millrace::rt {

enum class Plugin : std::uint8_t { Parquet, Mongodb };

/// A plug-in is `libmillrace_NAME.so`, and exports a constant `millrace_NAME`.
inline constexpr auto kPluginNames = std::to_array<std::string_view>({"parquet", "mongodb"});

/// A built executable's launcher calls this before millrace_run(). `load` gives a handle for dlsym(), or null if the
/// executable does not carry the plug-in.
MR_EXPORT void millrace_carry_plugin(void* (*load)(Plugin));

}  // namespace millrace::rt
