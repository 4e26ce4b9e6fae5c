// The Language Server Protocol: its framing, and how it names places.
#pragma once

#include <llvm/Support/JSON.h>

#include <filesystem>
#include <optional>
#include <string>

#include "compiler/diagnostics/source.h"

namespace millrace::lsp {

namespace json = llvm::json;

/// The body of the next message on standard input. Nothing at its end, or once it makes no sense.
[[nodiscard]] std::optional<std::string> receive();
void send(json::Object message);

/// Positions count lines from 0, and UTF-16 units within them.
[[nodiscard]] std::size_t offsetOf(std::string_view text, const json::Object& position);
[[nodiscard]] json::Object rangeOf(std::string_view text, std::size_t begin, std::size_t end);
[[nodiscard]] inline json::Object rangeOf(Span span) { return rangeOf(span.file->text(), span.begin, span.end); }

/// Empty unless it is a `file:` URI.
[[nodiscard]] std::filesystem::path pathOf(llvm::StringRef uri);
[[nodiscard]] std::string uriOf(const std::filesystem::path& path);

}  // namespace millrace::lsp
