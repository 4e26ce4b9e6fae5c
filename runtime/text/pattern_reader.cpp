#include "runtime/text/pattern_reader.h"

#include <algorithm>

#include "runtime/abi/task.h"
#include "runtime/values/ascii.h"
#include "runtime/values/utf8.h"

namespace millrace::rt {

std::uint32_t GroupNames::add(std::string_view name) {
  names_.emplace_back(name);
  return count();
}

std::optional<std::uint32_t> GroupNames::find(std::string_view name) const {
  const auto found = std::ranges::find(names_, name);
  if (name.empty() || found == names_.end()) return std::nullopt;
  return found - names_.begin() + 1;
}

char32_t PatternReader::takeCharacter() {
  const char* const start = text_.data() + offset_;
  offset_ += characterBytes(*start);
  return characterAt(start);
}

std::optional<std::uint32_t> PatternReader::takeNumber(std::size_t most) {
  constexpr std::uint32_t kCap = 100'000'000;
  if (!ascii::isDigit(peek())) return std::nullopt;
  std::uint32_t number = 0;
  for (; most > 0 && ascii::isDigit(peek()); --most) number = std::min((number * 10) + (takeCharacter() - '0'), kCap);
  return number;
}

std::string_view PatternReader::takeName(std::string_view terminator) {
  const std::size_t start = offset_;
  while (ascii::isAlphanumeric(peek()) || peek() == '_' || static_cast<unsigned char>(peek()) >= 0x80) ++offset_;
  const std::string_view name = text_.substr(start, offset_ - start);
  if (name.empty() || ascii::isDigit(name.front()) || !take(terminator)) {
    fail(start, "expected a group's name, and then `" + std::string(terminator) + "`");
  }
  return name;
}

std::uint32_t PatternReader::takeNamedGroup(const GroupNames& groups, std::string_view terminator) {
  const std::size_t start = offset_;
  const std::string_view name = takeName(terminator);
  if (const std::optional<std::uint32_t> group = groups.find(name)) return *group;
  fail(start, "there is no group " + showValue(name));
}

std::optional<char32_t> PatternReader::takeCharacterEscape(bool canBeGroup) {
  constexpr std::string_view kNames = "abfnrtv\\";
  constexpr std::string_view kNamed = "\a\b\f\n\r\t\v\\";
  if (const std::size_t named = kNames.find(peek()); named != std::string_view::npos) {
    ++offset_;
    return kNamed[named];
  }
  std::size_t digits = 0;
  char32_t code = 0;
  for (; digits < 3 && peek(digits) >= '0' && peek(digits) <= '7'; ++digits) code = (code * 8) + (peek(digits) - '0');
  if (digits == 0 || (canBeGroup && digits < 3 && peek() != '0')) return std::nullopt;
  if (code > 0377) fail(offset_ - 1, "an octal escape cannot be above \\377");
  offset_ += digits;
  return code;
}

char32_t PatternReader::takeEscapedPunctuation() {
  if (atEnd()) fail(offset_ - 1, "nothing follows the backslash");
  if (ascii::isAlphanumeric(peek())) fail(offset_ - 1, std::string("unknown escape \\") + peek());
  return takeCharacter();
}

void PatternReader::fail(std::size_t offset, const std::string& why) const {
  const auto position = std::ranges::count_if(text_.substr(0, offset), [](char byte) { return !isContinuation(byte); });
  raise(site_, "bad " + std::string(kind_) + " " + showValue(text_) + ": " + why + ", at position " +
                   std::to_string(position) + ": " + showValue(text_.substr(offset)));
}

}  // namespace millrace::rt
