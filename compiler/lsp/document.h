#pragma once

#include <memory>

#include "compiler/driver/compilation.h"
#include "compiler/lsp/protocol.h"

namespace millrace::lsp {

/// One version of an open script, and the answers about it. It needs a large stack.
class Document {
 public:
  Document(std::string uri, std::string text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] json::Array diagnostics() const;
  [[nodiscard]] json::Value hover(std::size_t offset) const;
  [[nodiscard]] json::Value definition(std::size_t offset) const;
  [[nodiscard]] json::Value completion(std::size_t offset) const;
  [[nodiscard]] json::Value formatting(std::size_t /*nowhere*/) const;

 private:
  [[nodiscard]] bool isOwn(Span span) const { return span.file != nullptr && span.file->name() == path_; }
  [[nodiscard]] json::Object locationOf(Span span) const;
  /// Where the name at `offset` begins and ends.
  [[nodiscard]] std::pair<std::size_t, std::size_t> wordAt(std::size_t offset) const;
  [[nodiscard]] const ast::Function* functionNamed(std::string_view name) const;

  std::string uri_;
  std::string text_;
  std::string path_;
  std::filesystem::path folder_;
  std::unique_ptr<Compilation> checked_;
};

}  // namespace millrace::lsp
