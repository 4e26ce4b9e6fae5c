#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "runtime/abi/program.h"

namespace millrace::rt {

/// A date or a timestamp is its int, and a decimal is its text, once checked.
using ParamValue = std::variant<std::string, std::int64_t, double, bool>;

class Distributor;

enum class StreamingRole : std::uint8_t { Map, Combine, Reduce };

struct JobOptions {
  std::optional<int> threads;
  /// In bytes.
  std::optional<std::size_t> memory;
  bool quiet = false;
  bool stats = false;
  /// Empty unless given.
  std::string report;
  /// Empty unless given.
  std::string tempDir;
  /// Where to look for an `extern fn`, in order.
  std::vector<std::string> libraries;
  /// One for each of the program's parameters: a value of its kind, or none where the default applies.
  std::vector<std::optional<ParamValue>> params;
  std::optional<StreamingRole> streaming;
  /// Null if all of the job runs in this process.
  Distributor* distributor = nullptr;

  [[nodiscard]] bool wantsStatistics() const { return stats || !report.empty(); }
};

/// Reads a job's command line, of which `argv[0]` is the name to show in help.
/// The error is the status to exit with: 0 after help on standard output, or 2 after a message on standard error.
[[nodiscard]] std::expected<JobOptions, int> parseCommandLine(const Program& program, int argc,
                                                              const char* const* argv);

}  // namespace millrace::rt
