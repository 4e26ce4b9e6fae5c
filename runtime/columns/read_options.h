#pragma once

#include <array>
#include <string>
#include <vector>

#include "runtime/abi/options.h"
#include "runtime/columns/file_format.h"
#include "runtime/columns/value_text.h"

namespace millrace::rt {

/// An option of `read` as a script gives it.
struct OptionInfo {
  enum class Kind : std::uint8_t { Text, Texts, Flag, Number };

  std::string_view name;
  Kind kind;
  /// Whether `read_lines` has it too.
  bool isForLines = false;
};

/// In the order in which they can be passed by position, after the source and `columns`.
inline constexpr auto kReadOptions = std::to_array<OptionInfo>({
    {"format", OptionInfo::Kind::Text, true},
    {"header", OptionInfo::Kind::Flag},
    {"sep", OptionInfo::Kind::Text},
    {"quote", OptionInfo::Kind::Text},
    {"null", OptionInfo::Kind::Texts},
    {"skip", OptionInfo::Kind::Number, true},
    {"decimal_mark", OptionInfo::Kind::Text},
    {"date_format", OptionInfo::Kind::Text},
    {"encoding", OptionInfo::Kind::Text, true},
    {"on_error", OptionInfo::Kind::Text, true},
    {"rejects", OptionInfo::Kind::Text, true},
    {"missing_ok", OptionInfo::Kind::Flag, true},
    {"file_column", OptionInfo::Kind::Text, true},
    {"json_text", OptionInfo::Kind::Texts},
});

struct ReadOptions {
  /// From those of kReadOptions, "source", and the flag "lines". Throws JobError.
  [[nodiscard]] static ReadOptions from(const Options& given);

  std::vector<std::string> source;
  bool missingOk = false;
  /// Whatever it leaves open, each file's name says.
  FileFormat format;
  /// Unless it is given, each file's first rows say.
  std::optional<char> separator;
  /// None means that quotes are plain text.
  std::optional<char> quote = '"';
  bool hasHeader = true;
  /// Lines to pass over at the top of each file.
  std::int64_t skip = 0;
  /// Unquoted fields that are null in a column with `?`.
  std::vector<std::string> nullSpellings;
  Spellings spellings;
  /// What `spellings.dateFormat` was made of, or empty.
  std::string dateFormat;
  /// Empty for UTF-8.
  std::string encoding;
  bool skipsBadRows = false;
  /// Empty if there is none, like `fileColumn`.
  std::string rejects;
  std::string fileColumn;
  /// The columns that take Shape::Text::Json.
  std::vector<std::string> jsonText;

  /// A guessed row, with what the options say of its columns.
  [[nodiscard]] Shape apply(Shape row) const;
};

}  // namespace millrace::rt
