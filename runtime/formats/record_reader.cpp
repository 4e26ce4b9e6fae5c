#include "runtime/formats/record_reader.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "runtime/abi/error.h"
#include "runtime/storage/encoding.h"

namespace millrace::rt {

namespace {

constexpr std::size_t kSignatureBytes = 8;

/// What a file that starts so is, and what to do about it; or nothing if it may be UTF-8.
std::string_view otherKindOf(std::string_view head) {
  using namespace std::string_view_literals;
  constexpr std::string_view kUtf16 = "UTF-16, and not UTF-8\nhelp: pass encoding=\"utf-16\"";
  constexpr auto kSignatures = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"\xFF\xFE\0\0"sv, "UTF-32, and not UTF-8\nhelp: pass encoding=\"utf-32\""},
      {"\xFF\xFE", kUtf16},
      {"\xFE\xFF", kUtf16},
      {"\x1F\x8B", "compressed with gzip\nhelp: end its name in `.gz`, or pass format=\"csv.gz\" or the like"},
      {"\x28\xB5\x2F\xFD",
       "compressed with zstd\nhelp: end its name in `.zst`, or pass format=\"csv.zst\" or the like"},
      {"PK\x03\x04", "a ZIP archive or an Excel workbook\nhelp: unpack it, or save the sheet as CSV"},
      {"\xD0\xCF\x11\xE0", "an Excel workbook\nhelp: save the sheet as CSV"},
      {"PAR1\x15", "Parquet\nhelp: pass format=\"parquet\""},
  });
  for (const auto& [signature, kind] : kSignatures) {
    if (head.starts_with(signature)) return kind;
  }
  // Without a mark, UTF-16 shows as a zero byte beside each ASCII character.
  const auto isAsciiAt = [&](std::size_t at) { return head.size() >= 4 && head[at] != '\0' && head[at ^ 1U] == '\0'; };
  if (isAsciiAt(0) && isAsciiAt(2)) return "UTF-16, and not UTF-8\nhelp: pass encoding=\"utf-16le\"";
  return isAsciiAt(1) && isAsciiAt(3) ? "UTF-16, and not UTF-8\nhelp: pass encoding=\"utf-16be\"" : "";
}

}  // namespace

RecordReader::RecordReader(Input& input, std::string name) : name_(std::move(name)) {
  window_.reset(input, 0);
  index_.reset(window_.begin());
}

void RecordReader::startText() {
  const std::string_view head = peekLine(kSignatureBytes);
  if (const std::string_view kind = otherKindOf(head); !kind.empty())
    throw JobError(describeRow() + ": the file is " + std::string(kind));
  // With the mark left in the window, a file that holds nothing else would be taken for an unfinished line.
  if (head.starts_with(kByteOrderMark))
    skipBytes(
        kByteOrderMark.size() +
        (head == kByteOrderMark && window_.addedNewline() && window_.size() == kByteOrderMark.size() + 1 ? 1 : 0));
}

std::string_view RecordReader::peekLine(std::size_t mostBytes) {
  const auto rest = [&] { return window_.slice(position(), window_.end()); };
  while (rest().size() < mostBytes && !window_.isAtInputEnd() && !rest().contains('\n'))
    window_.readMore(std::max(rest().size(), readAheadBytes()));
  return rest().substr(0, rest().find('\n'));
}

void RecordReader::skipBytes(std::size_t count) {
  rowLine_ = nextLine() + std::ranges::count(window_.slice(position(), position() + count), '\n');
  index_.reset(position() + static_cast<std::uint32_t>(count));
  if (position() - window_.begin() > window_.size() / 2) dropBefore(position());
}

void RecordReader::skipLines(std::int64_t count) {
  while (count > 0 && nextRecord({})) --count;
}

const FieldsView* RecordReader::nextRow(const Dialect& dialect) {
  while (nextRecord(dialect)) {
    layout_.width = index_.fields();
    layout_.usedFields.resize(layout_.width);
    std::ranges::iota(layout_.usedFields, 0U);
    table_.build(window_, index_, layout_);
    if (const auto& problem = table_.problem()) raiseProblem(*problem, describeRow(), layout_);
    if (table_.view().rows != 0) return &table_.view();
  }
  return nullptr;
}

void RecordReader::dropBefore(std::uint32_t start) {
  InputWindow rest;
  rest.copyTail(window_, start);
  window_ = std::move(rest);
  index_.reset(window_.begin());
}

bool RecordReader::nextRecord(const Dialect& dialect) {
  rowLine_ = nextLine();
  layout_.dialect = dialect;
  if (position() - window_.begin() > window_.size() / 2) dropBefore(position());
  const std::uint32_t start = position();
  index_.reset(start);
  index_.extend(window_, dialect, start + 1);
  if (index_.fault()) raiseProblem(syntaxProblem(window_, *index_.fault()), describeRow(), layout_);
  return index_.records() != 0;
}

}  // namespace millrace::rt
