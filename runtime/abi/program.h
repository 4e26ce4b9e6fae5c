#pragma once

// What a compiled script is to whoever runs it.

#include <cstdint>

#include "runtime/abi/linkage.h"

namespace millrace::rt {

struct SortedView;
struct Stage;
struct Task;

enum class ParamKind : std::int64_t { String, Int, Float, Bool, Decimal, Date, Timestamp };

struct Param {
  const char* name;
  const char* help;
  /// The default as the script spells it; null if the parameter is required.
  const char* defaultText;
  ParamKind kind;
  /// A decimal's places.
  std::int64_t scale = 0;
};

/// What another process needs to run a part of a stage.
struct PortableStage {
  const Stage* stage;
  /// Writes the global variables that the stage reads as one record, and sets them from that, which must then stay.
  void (*saveGlobals)(Task&);
  void (*loadGlobals)(Task&, const char* record);
  /// Whether its rows' positions decide anything.
  std::int64_t usesPositions;
  /// If it folds: writes one record for a group of those that it has written, whose key has `keySize` bytes.
  void (*combine)(Task&, const SortedView& group, std::int64_t keySize);
};

struct Program {
  const char* scriptName;
  const Param* params;
  std::int64_t paramCount;
  void (*main)(Task&);
  /// False if its only output is standard output, so that it has nothing left to do once that is closed.
  std::int64_t mayWriteFiles;
  /// None unless it was built or submitted.
  const PortableStage* stages = nullptr;
  std::int64_t stageCount = 0;
  /// If it was built: a hash of all that its records depend on.
  std::uint64_t fingerprint = 0;
};

/// The one symbol that a compiled script exports: a constant Program.
inline constexpr const char* kProgramSymbol = "millrace_program";

/// Runs a script with a command line, of which `argv[0]` is the name to show in help. Returns the exit status.
MR_EXPORT int millrace_run(const Program& program, int argc, const char* const* argv);

}  // namespace millrace::rt
