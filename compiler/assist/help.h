#pragma once

#include <string>
#include <vector>

#include "compiler/syntax/ast.h"

namespace millrace::assist {

struct HelpTopic {
  /// Code.
  std::string usage;
  /// Markdown, in lines that may be none.
  std::string text;
};

/// Its first line, and the comment above it.
[[nodiscard]] HelpTopic helpFor(const ast::Function& function);
/// For a step, an aggregate or each overload of a library function.
[[nodiscard]] std::vector<HelpTopic> helpForBuiltIn(const std::string& name);

}  // namespace millrace::assist
