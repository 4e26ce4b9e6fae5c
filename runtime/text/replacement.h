#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/abi/values.h"
#include "runtime/text/pattern_reader.h"
#include "runtime/text/search_state.h"

namespace millrace::rt {

/// What a match is changed to, in the syntax of Python's `re.sub`. One object serves many, so as to reuse its memory.
class Replacement {
 public:
  /// Throws JobError for a bad escape or a group that is not among `groups`.
  void parse(std::string_view source, const GroupNames& groups, Site site);

  /// Appends what replaces a match in `text`. A group that took no part in it is empty.
  void expand(Task& task, Str& out, Str text, const SearchState& match) const;

 private:
  /// A group's text, and where it goes among the literal bytes.
  struct Insertion {
    std::size_t offset;
    std::uint32_t group;
  };

  void takeEscape(PatternReader& reader, const GroupNames& groups);
  void addCharacter(char32_t character);

  std::string literal_;
  std::vector<Insertion> insertions_;
};

}  // namespace millrace::rt
