#include "runtime/text/replacement.h"

#include <array>

#include "runtime/values/ascii.h"
#include "runtime/values/text.h"
#include "runtime/values/text_builder.h"

namespace millrace::rt {
namespace {

/// After a backslash: `1`, `g<1>` or `g<name>`.
std::uint32_t takeGroup(PatternReader& reader, const GroupNames& groups) {
  const std::size_t backslash = reader.offset() - 1;
  const bool isBracketed = reader.take("g<");
  if (isBracketed && !ascii::isDigit(reader.peek())) return reader.takeNamedGroup(groups, ">");
  const std::optional<std::uint32_t> group = isBracketed ? reader.takeNumber() : reader.takeNumber(2);
  if (!group || (isBracketed && !reader.take(">"))) reader.fail(backslash, "expected \\g<name> or \\g<number>");
  if (*group > groups.count()) reader.fail(backslash, "there is no group " + std::to_string(*group));
  return *group;
}

}  // namespace

void Replacement::parse(std::string_view source, const GroupNames& groups, Site site) {
  literal_.clear();
  insertions_.clear();
  for (PatternReader reader(source, "replacement", site); !reader.atEnd();) {
    const std::string_view plain = reader.rest().substr(0, reader.rest().find('\\'));
    literal_ += plain;
    reader.moveTo(reader.offset() + plain.size());
    if (reader.take("\\")) takeEscape(reader, groups);
  }
}

void Replacement::takeEscape(PatternReader& reader, const GroupNames& groups) {
  if (const std::optional<char32_t> character = reader.takeCharacterEscape(true)) {
    addCharacter(*character);
  } else if (reader.peek() == 'g' || ascii::isDigit(reader.peek())) {
    insertions_.push_back({.offset = literal_.size(), .group = takeGroup(reader, groups)});
  } else {
    literal_ += '\\';
    addCharacter(reader.takeEscapedPunctuation());
  }
}

void Replacement::addCharacter(char32_t character) {
  std::array<char, kMaxCharacterBytes> bytes{};
  literal_.append(bytes.data(), writeCharacter(bytes.data(), character));
}

void Replacement::expand(Task& task, Str& out, Str text, const SearchState& match) const {
  const std::string_view literal = literal_;
  std::size_t done = 0;
  for (const auto [offset, group] : insertions_) {
    appendText(task, out, literal.substr(done, offset - done));
    done = offset;
    if (const auto extent = match.group(group)) appendText(task, out, borrow(text, extent->begin, extent->end).view());
  }
  appendText(task, out, literal.substr(done));
}

}  // namespace millrace::rt
