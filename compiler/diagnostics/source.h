#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace millrace {

/// Some editors start a UTF-8 file with these bytes. They are no part of its first line.
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// A place as people count it: lines and code points, from 1.
struct Position {
  std::uint32_t line = 1;
  std::uint32_t column = 1;
};

struct Span;

/// One script or library file. Spans point at it, so it must outlive them and stay where it is.
class SourceFile {
 public:
  SourceFile(std::string name, std::string text);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] Span whole() const;
  [[nodiscard]] Position positionOf(std::uint32_t offset) const;
  /// The same bytes, but for passwords.
  [[nodiscard]] std::string_view shownText() const { return shown_; }
  /// That text of a line, without its ending.
  [[nodiscard]] std::string_view line(std::uint32_t number) const;

 private:
  [[nodiscard]] std::uint32_t codePointsBefore(std::uint32_t offset) const;

  std::string name_;
  std::string text_;
  std::string shown_;
  std::vector<std::uint32_t> lineStarts_;
  /// Running counts at even distances, so that finding a column does not walk a very long line.
  std::vector<std::uint32_t> codePointCounts_;
};

/// Bytes `[begin, end)` of a file.
struct Span {
  const SourceFile* file = nullptr;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] std::string_view text() const { return file->text().substr(begin, end - begin); }
  [[nodiscard]] Span through(Span last) const { return {.file = file, .begin = begin, .end = last.end}; }
  bool operator==(const Span&) const = default;
};

}  // namespace millrace
