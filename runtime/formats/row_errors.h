#pragma once

// The words for malformed rows. A RowProblem knows nothing of its file, so that it can be made before its line is
// known.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/formats/input_window.h"
#include "runtime/formats/record_index.h"
#include "runtime/formats/row_layout.h"

namespace millrace::rt {

struct RowProblem {
  /// Where the row starts in its window.
  std::uint32_t position;
  std::optional<std::uint32_t> field;
  std::string message;
  /// Where it ends, if it is skipped.
  std::uint32_t end = 0;
};

[[nodiscard]] RowProblem syntaxProblem(const InputWindow& window, const RecordFault& fault);
[[nodiscard]] RowProblem widthProblem(std::uint32_t position, std::string_view row, std::uint32_t fields,
                                      const RowLayout& layout);
[[nodiscard]] RowProblem encodingProblem(std::uint32_t position, std::uint32_t field, std::string_view value);
[[nodiscard]] RowProblem loneReturnProblem(std::uint32_t position, std::optional<std::uint32_t> field);

/// What to do about text that is not UTF-8.
inline constexpr std::string_view kEncodingHelp =
    "\nhelp: name the file's encoding, as in encoding=\"windows-1252\" or encoding=\"gb18030\"";

[[nodiscard]] std::string_view withoutLineEnding(std::string_view row);
/// "sales.csv, line 12".
[[nodiscard]] std::string describeLine(std::string_view inputName, std::int64_t line);
/// Throws the JobError for a problem in the row at `place`.
[[noreturn]] void raiseProblem(const RowProblem& problem, const std::string& place, const RowLayout& layout);

/// A line of help if `row` looks as if it has another separator than `separator`, or else nothing.
[[nodiscard]] std::string separatorHint(std::string_view row, char separator);

}  // namespace millrace::rt
