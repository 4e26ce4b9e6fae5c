#pragma once

#include <cstdint>
#include <vector>

#include "compiler/tree/tree.h"

namespace millrace::codegen {

/// At the prompt: a global variable whose value outlasts the entry, in the runtime's slot of this number.
struct Slot {
  const tree::Variable* variable;
  std::int64_t number;
  /// An earlier entry has filled it.
  bool isFilled;
};

/// What code is generated for. None of it changes a result.
struct Style {
  /// Compiling takes longer than running would. The code calls the runtime's helpers, and is hardly optimised.
  bool isQuick = false;
  /// With the script's lines, for debuggers and profilers.
  bool hasLines = false;
  /// It can put any group's key into words, for statistics.
  bool describesKeys = true;
  /// Other processes can run parts of its stages.
  bool isPortable = false;
  /// As in rt::Program.
  std::uint64_t fingerprint = 0;
  /// An entry at the prompt, which Ctrl-C can stop in any loop.
  bool isEntry = false;
  std::vector<Slot> slots;
};

}  // namespace millrace::codegen
