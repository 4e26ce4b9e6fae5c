#pragma once

// Files that the build puts inside the compiler.

#include <span>
#include <string_view>

namespace millrace::embedded {

struct File {
  /// The path from the project's root: "stdlib/text.mr".
  std::string_view name;
  std::string_view text;
};

/// The runtime's `rt_…` functions: bodies of the inline ones, and prototypes of the exported ones.
[[nodiscard]] std::string_view runtimeBitcode();

/// The sources in stdlib/, in name order.
[[nodiscard]] std::span<const File> standardLibrary();

/// The pages of docs/ that describe what the compiler itself provides.
[[nodiscard]] std::span<const File> manual();

/// The Java sources of the driver for Spark.
[[nodiscard]] std::span<const File> sparkDriver();

}  // namespace millrace::embedded
