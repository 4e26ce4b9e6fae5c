#include "runtime/formats/field_table.h"

#include <emmintrin.h>
#include <simdutf.h>

#include <algorithm>
#include <bit>
#include <span>
#include <type_traits>
#include <utility>

namespace millrace::rt {
namespace {

/// Calls `body` with two flags as constants, so that its loop is compiled without tests for what the text lacks.
template <typename Body>
auto specialize(bool first, bool second, const Body& body) {
  const auto with = [&](auto constant) {
    return second ? body(constant, std::true_type()) : body(constant, std::false_type());
  };
  return first ? with(std::true_type()) : with(std::false_type());
}

/// Copies the inside of a quoted field with each doubled quote made single, and returns the end of the copy.
/// Reads and writes up to 16 bytes too many.
char* unescape(const char* in, const char* end, char quote, char* out) {
  constexpr int kStep = sizeof(__m128i);
  const __m128i quotes = _mm_set1_epi8(quote);
  while (true) {
    const __m128i chunk = _mm_loadu_si128(reinterpret_cast<const __m128i*>(in));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(out), chunk);
    const auto found = static_cast<std::uint16_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(chunk, quotes)));
    const int plain = std::countr_zero(found);
    if (in + plain >= end) return out + (end - in);
    const int pairs = plain < kStep ? 1 : 0;
    in += plain + (2 * pairs);
    out += plain + pairs;
  }
}

void blankOutNulls(const char* text, std::string_view spelling, std::optional<char> quote,
                   std::span<std::uint32_t> before, std::uint32_t* after) {
  for (std::size_t row = 0; row < before.size(); ++row) {
    const std::string_view field(text + before[row] + 1, text + after[row]);
    if (field == spelling && text[before[row]] != quote) {
      before[row] = InputWindow::kBlankPosition - 1;
      after[row] = InputWindow::kBlankPosition;
    }
  }
}

void dropFirstSpaces(const char* text, std::optional<char> quote, std::span<std::uint32_t> before,
                     const std::uint32_t* after) {
  for (std::size_t row = 0; row < before.size(); ++row) {
    if (before[row] + 1 < after[row] && text[before[row] + 1] == ' ' && text[before[row]] != quote) ++before[row];
  }
}

/// A view marks a quoted empty field with `"`, whatever the file's quote is.
void markQuotedEmpties(const char* text, char quote, std::span<std::uint32_t> before, std::uint32_t* after) {
  for (std::size_t row = 0; row < before.size(); ++row) {
    if (before[row] + 1 == after[row] && text[after[row]] == quote) {
      before[row] = InputWindow::kQuotePosition - 1;
      after[row] = InputWindow::kQuotePosition;
    }
  }
}

}  // namespace

void FieldTable::build(InputWindow& window, const RecordIndex& index, const RowLayout& layout) {
  window_ = &window;
  index_ = &index;
  layout_ = &layout;
  problem_.reset();
  skipped_.clear();
  for (auto* buffer : {&firstFields_, &before_, &after_}) buffer->trim();

  const std::uint32_t invalidPosition = findInvalidUtf8(index.begin());
  rowsAreListed_ = invalidPosition != index.end() || !index.skippedFaults().empty() || !recordsAreRows();
  const std::uint32_t rows = rowsAreListed_ ? listRows(invalidPosition) : index.records();
  if (!problem_ && index.fault()) problem_ = syntaxProblem(window, *index.fault());

  const bool hasNulls = std::ranges::any_of(layout.nullSpellings, [](const auto& list) { return !list.empty(); });
  if (rowsAreListed_ || index.features().quotes || index.features().returns || hasNulls || layout.hasSpacedSeparators) {
    cutColumns(rows);
    return;
  }
  view_ = {.text = window.text(),
           .before = index.bounds(),
           .after = index.bounds() + 1,
           .columns = layout.usedFields.data(),
           .stride = layout.width,
           .rows = rows};
}

std::pair<std::uint32_t, std::uint32_t> FieldTable::extentOf(std::uint32_t row) const {
  if (row >= view_.rows) return {index_->begin(), index_->begin()};
  const std::uint32_t first = rowsAreListed_ ? firstFields_.data()[row] : row * layout_->width;
  return {bound(first) + 1, bound(first + layout_->width)};
}

/// The end of the records if there is none.
std::uint32_t FieldTable::findInvalidUtf8(std::uint32_t from) const {
  if (!index_->features().nonAscii && index_->skippedFaults().empty()) return index_->end();
  const std::string_view text = window_->slice(from, index_->end());
  return from + static_cast<std::uint32_t>(simdutf::validate_utf8_with_errors(text.data(), text.size()).count);
}

RowProblem FieldTable::encodingProblemAt(std::uint32_t firstField, std::uint32_t position) const {
  std::uint32_t field = firstField;
  while (bound(field + 1) < position) ++field;
  return encodingProblem(bound(firstField) + 1, field - firstField, window_->slice(bound(field) + 1, bound(field + 1)));
}

/// Whether every record has the right width and none is blank.
bool FieldTable::recordsAreRows() const {
  if (layout_->dialect.isLines()) return true;
  const std::uint32_t width = layout_->width;
  if (index_->fields() != std::uint64_t{index_->records()} * width) return false;
  // With the total right, it is enough that each row's last field ends a line.
  const char* text = window_->text();
  const std::uint32_t* bounds = index_->bounds();
  const std::size_t fields = index_->fields();
  return specialize(index_->features().quotes, index_->features().returns, [&](auto hasQuotes, auto hasReturns) {
    std::uint32_t previous = bounds[0];
    std::uint32_t shortest = width + 1;
#pragma unroll 4
    for (std::size_t field = width; field <= fields; field += width) {
      const std::uint32_t end = hasQuotes ? positionOf(bounds[field]) : bounds[field];
      if (text[end] != '\n') return false;
      const std::uint32_t returns = hasReturns && text[std::size_t{end} - 1] == '\r' ? 1 : 0;
      shortest = std::min(shortest, end - previous - returns);
      previous = end;
    }
    return shortest > width;
  });
}

/// Passes over blank rows and stops at a problem. Returns the number of rows.
std::uint32_t FieldTable::listRows(std::uint32_t invalidPosition) {
  const char* text = window_->text();
  std::uint32_t* firstFields = firstFields_.reserve(index_->records());
  std::uint32_t rows = 0;
  std::span<const RecordFault> faults = index_->skippedFaults();
  for (std::uint32_t first = 0, last = 0; first < index_->fields(); first = last) {
    ++last;
    while (text[bound(last)] != '\n') ++last;
    const std::uint32_t start = bound(first) + 1;
    const std::uint32_t end = bound(last);
    const std::uint32_t fields = last - first;
    const bool isBlank = end - start == fields - 1 + (text[end - 1] == '\r' ? 1 : 0) ||
                         (fields == 1 && layout_->width != 1 &&
                          window_->slice(start, end).find_first_not_of(" \t\r") == std::string_view::npos);
    if (!faults.empty() && faults.front().start == start) {
      problem_ = syntaxProblem(*window_, faults.front());
      faults = faults.subspan(1);
    } else if (invalidPosition < end) {
      problem_ = encodingProblemAt(first, invalidPosition);
    } else if (fields != layout_->width && !isBlank) {
      problem_ = widthProblem(start, window_->slice(start, end), fields, *layout_);
    } else if (!isBlank || (layout_->dialect.keepsBlankRows && fields == layout_->width)) {
      firstFields[rows++] = first;
    }
    if (!problem_) continue;
    if (!layout_->dialect.skipsBadRows) break;
    problem_->end = end;
    skipped_.push_back(*std::exchange(problem_, std::nullopt));
    if (invalidPosition < end) invalidPosition = findInvalidUtf8(end + 1);
  }
  return rows;
}

void FieldTable::cutColumns(std::uint32_t rows) {
  if (index_->features().quotes) window_->reserveSpare(index_->end() - index_->begin());
  spare_ = window_->end();
  if (!rowsAreListed_) {
    std::uint32_t* firstFields = firstFields_.reserve(rows);
    const std::uint32_t width = layout_->width;
    for (std::size_t row = 0; row < rows; ++row) firstFields[row] = static_cast<std::uint32_t>(row) * width;
  }
  const std::size_t columns = layout_->usedFields.size();
  view_ = {.text = window_->text(),
           .before = before_.reserve(columns * rows),
           .after = after_.reserve(columns * rows),
           .columns = columnStarts_.reserve(columns),
           .stride = 1,
           .rows = rows};

  const std::optional<char> quote = layout_->dialect.quote;
  for (std::uint32_t column = 0; column < columns; ++column) {
    const std::uint32_t start = column * rows;
    const std::span before(before_.data() + start, rows);
    std::uint32_t* after = after_.data() + start;
    columnStarts_.data()[column] = start;
    cutColumn(layout_->usedFields[column], before.data(), after);
    if (layout_->hasSpacedSeparators && layout_->usedFields[column] != 0)
      dropFirstSpaces(view_.text, quote, before, after);
    if (column < layout_->nullSpellings.size()) {
      for (const std::string& spelling : layout_->nullSpellings[column]) {
        if (!spelling.empty()) blankOutNulls(view_.text, spelling, quote, before, after);
      }
    }
    if (quote && quote != '"') markQuotedEmpties(view_.text, *quote, before, after);
  }
}

/// Leaves a quote at `text[before[row]]` if, and only if, the field was quoted.
void FieldTable::cutColumn(std::uint32_t field, std::uint32_t* before, std::uint32_t* after) {
  // Locals, because the stores in the loop could alias any member.
  char* text = window_->text();
  const std::uint32_t* bounds = index_->bounds() + field;
  const std::uint32_t* firstFields = firstFields_.data();
  const auto rows = static_cast<std::size_t>(view_.rows);
  const char quote = layout_->dialect.quote.value_or('\0');
  const bool mayEndInReturn = index_->features().returns && field + 1 == layout_->width;

  specialize(index_->features().quotes, mayEndInReturn, [=, this](auto hasQuotes, auto hasReturns) {
    for (std::size_t row = 0; row < rows; ++row) {
      const std::uint32_t* pair = bounds + firstFields[row];
      std::size_t left = hasQuotes ? positionOf(pair[0]) : pair[0];
      std::size_t right = hasQuotes ? positionOf(pair[1]) : pair[1];
      right -= static_cast<std::size_t>(hasReturns && text[right - 1] == '\r');
      if (hasQuotes) {
        const auto quoted = static_cast<std::size_t>(text[left + 1] == quote);
        left += quoted;
        right -= quoted;
        if ((pair[1] & kHasEscapes) != 0) {
          text[spare_] = quote;
          right = static_cast<std::size_t>(unescape(text + left + 1, text + right, quote, text + spare_ + 1) - text);
          left = std::exchange(spare_, right);
        }
      }
      before[row] = static_cast<std::uint32_t>(left);
      after[row] = static_cast<std::uint32_t>(right);
    }
  });
}

}  // namespace millrace::rt
