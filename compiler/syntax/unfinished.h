#pragma once

#include <string>
#include <string_view>

namespace millrace {

/// How the text that someone is typing ends.
struct Ending {
  /// The brackets that would close those that are open.
  std::string closers;
  /// The statement would go on over a line break here.
  bool goesOn = false;
  /// If it ends inside a string: where that string's text starts. Otherwise npos.
  std::size_t stringStart = std::string_view::npos;
};

[[nodiscard]] Ending endingOf(std::string_view text);

}  // namespace millrace
