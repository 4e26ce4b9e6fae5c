#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace millrace {
class Session;
}  // namespace millrace

namespace millrace::assist {

struct Choice {
  enum class Kind : std::uint8_t { Name, Option, Function, Keyword, Path };

  std::string text;
  Kind kind;
};

struct Completion {
  /// A choice replaces the text from here to the cursor.
  std::size_t start = 0;
  std::vector<Choice> choices;
};

/// What could finish the word before `cursor`: a name or column that is in scope there, or in a string a path.
/// It asks the checker, so it needs a large stack. `session` may be null.
[[nodiscard]] Completion complete(const std::string& text, std::size_t cursor, const std::filesystem::path& scriptDir,
                                  Session* session);
/// For a path that runs from `start` to the end of `text`.
[[nodiscard]] Completion completePath(std::string_view text, std::size_t start);

/// Whether a byte can be part of a name.
[[nodiscard]] bool isInName(char byte);

}  // namespace millrace::assist
