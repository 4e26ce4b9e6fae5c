#pragma once

#include <vector>

#include "compiler/diagnostics/source.h"
#include "compiler/tree/types.h"

namespace millrace::check {

/// An expression or a declared name in the user's own code. Generic code has one for each type that it is used with.
struct Mention {
  Span span;
  Type type;
  /// For a variable or a table.
  Span declaration;
};

using Mentions = std::vector<Mention>;

}  // namespace millrace::check
