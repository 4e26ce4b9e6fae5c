#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/abi/options.h"
#include "tests/fuzz/support.h"

namespace millrace::fuzz {

struct TableFile {
  std::string_view bytes;
  /// Those of `read`, with a format.
  rt::Options options;
  /// For ODPS.
  std::optional<std::string> schema;
};

/// Guesses the columns of a file in memory, and reads it with those or with others like them. It requires that:
/// - only a JobError comes out, or std::bad_alloc at the limit on memory;
/// - every value is one of its column's type;
/// - no row contradicts a guess that was made from all of them;
/// - the size of a morsel changes neither the rows nor the error.
void readTable(TableFile file, Choices& choices);

}  // namespace millrace::fuzz
