#pragma once

#include <string>

#include "compiler/syntax/parse.h"

namespace millrace {

/// A text with what came of parsing it.
struct Parsed {
  explicit Parsed(std::string text)
      : file("job.mr", std::move(text)),
        script(parse({.file = &file, .end = static_cast<std::uint32_t>(file.text().size())}, diagnostics)) {}

  /// The top-level statements as S-expressions with `; ` between them, or else the errors.
  [[nodiscard]] std::string tree() const;

  SourceFile file;
  Diagnostics diagnostics;
  ast::Script script;
};

[[nodiscard]] std::string show(const ast::ExprPtr& expr);
[[nodiscard]] std::string show(const ast::Argument& argument);
[[nodiscard]] std::string show(const ast::Body& body);

}  // namespace millrace
