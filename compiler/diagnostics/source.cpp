#include "compiler/diagnostics/source.h"

#include <simdutf.h>

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "runtime/abi/error.h"

namespace millrace {
namespace {

constexpr std::uint32_t kBytesPerCount = 1024;

std::uint32_t countCodePoints(std::string_view text) {
  return static_cast<std::uint32_t>(simdutf::count_utf8(text.data(), text.size()));
}

}  // namespace

SourceFile::SourceFile(std::string name, std::string text)
    : name_(std::move(name)), text_(std::move(text)), shown_(rt::withoutPasswords(text_)) {
  if (text_.size() >= std::numeric_limits<std::uint32_t>::max()) {
    throw std::length_error(name_ + " is too large to be a script");
  }
  const std::string_view all = text_;
  lineStarts_.push_back(all.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  for (std::size_t at = all.find('\n'); at != std::string_view::npos; at = all.find('\n', at + 1)) {
    lineStarts_.push_back(static_cast<std::uint32_t>(at + 1));
  }
  std::uint32_t count = 0;
  for (std::size_t at = 0; at <= all.size(); at += kBytesPerCount) {
    codePointCounts_.push_back(count);
    count += countCodePoints(all.substr(at, kBytesPerCount));
  }
}

Span SourceFile::whole() const { return {.file = this, .begin = 0, .end = static_cast<std::uint32_t>(text_.size())}; }

Position SourceFile::positionOf(std::uint32_t offset) const {
  offset = std::clamp(offset, lineStarts_.front(), static_cast<std::uint32_t>(text_.size()));
  const auto nextLine = std::ranges::upper_bound(lineStarts_, offset);
  return {.line = static_cast<std::uint32_t>(nextLine - lineStarts_.begin()),
          .column = codePointsBefore(offset) - codePointsBefore(*std::prev(nextLine)) + 1};
}

std::string_view SourceFile::line(std::uint32_t number) const {
  const std::size_t begin = lineStarts_.at(number - 1);
  const std::size_t end = number < lineStarts_.size() ? lineStarts_[number] - 1 : text_.size();
  std::string_view result = shownText().substr(begin, end - begin);
  if (result.ends_with('\r')) result.remove_suffix(1);
  return result;
}

std::uint32_t SourceFile::codePointsBefore(std::uint32_t offset) const {
  const std::uint32_t uncounted = offset % kBytesPerCount;
  return codePointCounts_[offset / kBytesPerCount] + countCodePoints(text().substr(offset - uncounted, uncounted));
}

}  // namespace millrace
