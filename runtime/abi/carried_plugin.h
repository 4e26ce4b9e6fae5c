#pragma once

#include "runtime/abi/linkage.h"

namespace millrace::rt {

/// The Parquet plug-in's file, and the constant ParquetPlugin that it exports.
inline constexpr const char* kParquetLibrary = "libmillrace_parquet.so";
inline constexpr const char* kParquetSymbol = "millrace_parquet";

/// A built executable's launcher calls this before millrace_run(). `load` gives a handle for dlsym(), or null if the
/// executable does not carry the plug-in.
MR_EXPORT void millrace_carry_plugin(void* (*load)());

}  // namespace millrace::rt
