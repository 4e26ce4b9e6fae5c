#include "runtime/abi/error.h"

#include <simdutf.h>

#include <format>

#include "runtime/abi/task.h"

namespace millrace::rt {
namespace {

void appendEscaped(std::string& out, unsigned char byte) {
  switch (byte) {
    case '\n': out += "\\n"; break;
    case '\r': out += "\\r"; break;
    case '\t': out += "\\t"; break;
    default: out += std::format("\\x{:02x}", byte);
  }
}

/// U+202A to U+202E and U+2066 to U+2069 would reorder the rest of a line.
bool changesDirection(std::string_view mark) {
  return mark.size() == 3 && mark[0] == '\xE2' &&
         ((mark[1] == '\x80' && mark[2] >= '\xAA' && mark[2] <= '\xAE') ||
          (mark[1] == '\x81' && mark[2] >= '\xA6' && mark[2] <= '\xA9'));
}

void appendValid(std::string& out, std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool isC1Control = byte == 0xC2 && static_cast<unsigned char>(text[i + 1]) < 0xA0;
    if (const auto mark = text.substr(i, 3); changesDirection(mark)) {
      for (const char part : mark) appendEscaped(out, static_cast<unsigned char>(part));
      i += 2;
    } else if (isC1Control) {
      appendEscaped(out, static_cast<unsigned char>(text[++i]));
    } else if (byte < 0x20 || byte == 0x7F) {
      appendEscaped(out, byte);
    } else {
      out += text[i];
    }
  }
}

}  // namespace

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::size_t valid = simdutf::validate_utf8_with_errors(text.data(), text.size()).count;
    appendValid(out, text.substr(0, valid));
    if (valid == text.size()) break;
    appendEscaped(out, static_cast<unsigned char>(text[valid]));
    text.remove_prefix(valid + 1);
  }
  return out;
}

std::string showValue(std::string_view text) {
  constexpr std::size_t kShownBytes = 120;
  if (text.size() <= kShownBytes) return '"' + printable(text) + '"';
  text = text.substr(0, kShownBytes);
  return '"' + printable(text.substr(0, simdutf::trim_partial_utf8(text.data(), text.size()))) + "…\"";
}

void raise(Site site, const std::string& message) { throw JobError(message, site); }

}  // namespace millrace::rt
