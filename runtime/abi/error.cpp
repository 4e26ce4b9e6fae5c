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
  // Once cut, an address may not show that it has a password.
  const std::string hidden = withoutPasswords(std::string(text.substr(0, 16 * kShownBytes)));
  text = hidden;
  if (text.size() <= kShownBytes) return '"' + printable(text) + '"';
  text = text.substr(0, kShownBytes);
  return '"' + printable(text.substr(0, simdutf::trim_partial_utf8(text.data(), text.size()))) + "…\"";
}

void raise(Site site, const std::string& message) { throw JobError(message, site); }

std::string withoutPasswords(std::string text) {
  const auto hide = [&](std::size_t begin, std::size_t end) {
    if (begin < end && text[begin] != '{') text.replace(begin, end - begin, end - begin, '*');
  };
  for (std::size_t at = text.find("mongodb"); at != std::string::npos; at = text.find("mongodb", at + 1)) {
    const std::string_view rest = std::string_view(text).substr(at);
    if (!rest.starts_with("mongodb://") && !rest.starts_with("mongodb+srv://")) continue;
    const std::string_view address = rest.substr(0, rest.find_first_of(" \"'`\n"));
    const std::size_t colon = address.find(':', address.find("//"));
    if (const std::size_t end = address.rfind('@'); end != std::string::npos && colon < end)
      hide(at + colon + 1, at + end);
    for (const std::string_view option : {"assword=", "SESSION_TOKEN:"}) {
      if (const std::size_t found = address.find(option); found != std::string::npos)
        hide(at + found + option.size(), at + std::min(address.find('&', found), address.size()));
    }
  }
  return text;
}

}  // namespace millrace::rt
