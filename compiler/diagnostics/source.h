#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace millrace {

/// A place as people count it: lines and code points, from 1.
struct Position {
  std::uint32_t line = 1;
  std::uint32_t column = 1;
};

/// One script or library file. Spans point at it, so it must outlive them and stay where it is.
class SourceFile {
 public:
  SourceFile(std::string name, std::string text);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] Position positionOf(std::uint32_t offset) const;
  /// The text of a line, without its ending.
  [[nodiscard]] std::string_view line(std::uint32_t number) const;

 private:
  std::string name_;
  std::string text_;
  std::vector<std::uint32_t> lineStarts_;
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
