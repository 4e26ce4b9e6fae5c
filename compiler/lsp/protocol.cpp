#include "compiler/lsp/protocol.h"

#include <llvm/ADT/StringExtras.h>
#include <simdutf.h>

#include <algorithm>
#include <bit>
#include <iostream>

namespace millrace::lsp {

namespace {

json::Object positionOf(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  return json::Object{
      {"line", std::ranges::count(before, '\n')},
      {"character", static_cast<std::int64_t>(simdutf::utf16_length_from_utf8(line.data(), line.size()))}};
}

}  // namespace

std::optional<std::string> receive() {
  constexpr std::size_t kMostBytes = std::size_t{256} << 20;
  std::size_t size = 0;
  for (std::string header; std::getline(std::cin, header) && !llvm::StringRef(header).trim().empty();) {
    const auto [name, value] = llvm::StringRef(header).split(':');
    if (name.equals_insensitive("content-length") && (value.trim().getAsInteger(10, size) || size > kMostBytes))
      return std::nullopt;
  }
  std::string body(size, '\0');
  return std::cin.read(body.data(), std::ssize(body)) ? std::optional(body) : std::nullopt;
}

void send(json::Object message) {
  message["jsonrpc"] = "2.0";
  std::string body;
  llvm::raw_string_ostream(body) << json::Value(std::move(message));
  std::cout << "Content-Length: " << body.size() << "\r\n\r\n" << body << std::flush;
}

std::size_t offsetOf(std::string_view text, const json::Object& position) {
  std::size_t offset = 0;
  for (std::int64_t line = position.getInteger("line").value_or(0); line > 0 && offset < text.size(); --line)
    offset = std::min(text.find('\n', offset), text.size() - 1) + 1;
  const std::size_t end = std::min(text.find_first_of("\r\n", offset), text.size());
  for (std::int64_t units = position.getInteger("character").value_or(0); units > 0 && offset < end;) {
    const int bytes = std::max(std::countl_one(static_cast<unsigned char>(text[offset])), 1);
    offset += bytes;
    units -= bytes == 4 ? 2 : 1;
  }
  return std::min(offset, end);
}

json::Object rangeOf(std::string_view text, std::size_t begin, std::size_t end) {
  return json::Object{{"start", positionOf(text, begin)}, {"end", positionOf(text, end)}};
}

std::filesystem::path pathOf(llvm::StringRef uri) {
  std::string path;
  if (!uri.consume_front("file://")) return path;
  while (!uri.empty()) {
    std::uint8_t byte = uri.front();
    const bool isEscape = byte == '%' && uri.size() > 2 && llvm::tryGetHexFromNibbles(uri[1], uri[2], byte);
    path += static_cast<char>(byte);
    uri = uri.drop_front(isEscape ? 3 : 1);
  }
  return path;
}

std::string uriOf(const std::filesystem::path& path) {
  std::string uri = "file://";
  for (const char c : std::filesystem::absolute(path).native()) {
    uri += llvm::isAlnum(c) || llvm::StringRef("/-._~").contains(c) ? std::string(1, c)
                                                                    : "%" + llvm::toHex(llvm::StringRef(&c, 1));
  }
  return uri;
}

}  // namespace millrace::lsp
