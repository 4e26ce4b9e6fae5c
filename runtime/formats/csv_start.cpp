#include "runtime/formats/csv_start.h"

#include <algorithm>
#include <vector>

#include "runtime/formats/record_reader.h"

namespace millrace::rt {

namespace {

using Rows = std::span<const FirstRow>;

/// The first rows, as one separator cuts them.
struct Cut {
  char separator;
  std::vector<FirstRow> rows;
  std::size_t header = 0;

  [[nodiscard]] Rows table() const { return Rows(rows).subspan(header); }
  [[nodiscard]] std::size_t width() const { return rows.empty() ? 0 : rows[header].width(); }
  [[nodiscard]] CsvStart start() const {
    return {
        .separator = separator, .linesAbove = rows[header].linesAbove, .titlePlace = header == 0 ? "" : rows[0].place};
  }
};

/// The expected one first. Excel reads a first line such as `sep=;`, and some programs write one for it.
std::vector<CsvStart> candidates(Input& input, const FileRead& file, const ReadOptions& options) {
  constexpr std::string_view kStated = "sep=";
  const CsvStart expected = expectedStart(options, file.format);
  RecordReader reader(input, file.name);
  reader.startText();
  reader.skipLines(options.skip);
  const std::string_view line = withoutLineEnding(reader.peekLine(2 * kStated.size()));
  if (line.size() == kStated.size() + 1 && line.starts_with(kStated) && kUsualSeparators.contains(line.back()))
    return {{.separator = options.separator.value_or(line.back()), .linesAbove = options.skip + 1}};
  std::vector<CsvStart> all{expected};
  for (const char separator : options.separator ? std::string_view() : kUsualSeparators) {
    if (separator != expected.separator && separator != options.quote)
      all.push_back({.separator = separator, .linesAbove = options.skip});
  }
  return all;
}

/// A line such as `Sales report` or `Exported,2024-03-25`, and unlike any row of a table with that header.
bool couldBeTitle(const FirstRow& row, const FirstRow& header) {
  if (row.filled() <= 1) return header.filled() > 1;
  return row.filled() == 2 && header.filled() > 2 && (row.width() < header.width() || header.filled() > 3);
}

bool hasOnlyTitlesAbove(Rows rows, std::size_t header) {
  return std::ranges::all_of(rows.first(header), [&](const FirstRow& row) { return couldBeTitle(row, rows[header]); });
}

bool areEquallyWide(Rows rows) {
  return std::ranges::all_of(rows, [&](const FirstRow& row) { return row.width() == rows.front().width(); });
}

/// Whether the first row is text, and names a column of numbers, dates or the like in the rows below it.
bool startsWithHeader(Rows rows) {
  if (rows.size() < 2 || rows[0].filled() < 2 || !rows[0].isAllText() || !areEquallyWide(rows)) return false;
  for (std::size_t i = 0; i < rows[0].width(); ++i) {
    const auto isText = [&](const FirstRow& row) {
      return row.fields[i].isText() && !row.fields[i].has(FieldTypes::MarkedNumber | FieldTypes::UnclearDate);
    };
    const auto isFilled = [&](const FirstRow& row) { return row.fields[i].hasSeenValue(); };
    const Rows below = rows.subspan(1);
    if (isText(rows[0]) && std::ranges::none_of(below, isText) && std::ranges::any_of(below, isFilled)) return true;
  }
  return false;
}

/// The row that is plainly the header though titles are above it, or else 0.
std::size_t headerBelowTitles(Rows rows, bool isExpectedSeparator) {
  for (std::size_t header = rows.size(); header-- > 1;) {
    const Rows table = rows.subspan(header);
    const FirstRow& title = rows[header - 1];
    if (!hasOnlyTitlesAbove(rows, header) || !areEquallyWide(table.first(std::min<std::size_t>(table.size(), 2))) ||
        !rows[0].fields[0].hasSeenValue())
      continue;
    const bool isSetApart = table[0].linesAbove > title.linesToItsEnd && table[0].isAllText();
    const bool isNarrower = isExpectedSeparator && title.width() == 1 && table.size() > 1 && table[0].isAllText();
    const bool isPadded = rows[0].filled() == 1 && rows[0].width() > 2 && table[0].isAllText() &&
                          std::cmp_equal(table[0].filled(), table[0].width());
    if (isSetApart || isNarrower || isPadded ||
        (startsWithHeader(table) && (title.filled() == 1 || rows[0].filled() == 1)))
      return header;
  }
  return 0;
}

/// Whether the first row may be a title, though what is below it is not plainly a header.
bool mayStartWithTitle(Rows rows) {
  if (rows.size() < 2 || rows[1].filled() < 2) return false;
  const FirstRow& top = rows[0];
  if (top.filled() == 1 && top.fields[0].hasSeenValue()) {
    if (top.width() == 1) return rows.size() > 2 && areEquallyWide(rows.subspan(1, 2));
    return top.width() > 2 || rows[1].isAllText();
  }
  // A first column without a name is usual, but other gaps are left by headings that span columns. If the next row
  // has gaps too, it cannot be the header alone.
  return !std::ranges::all_of(std::span(top.fields).subspan(1), &FieldTypes::hasSeenValue) &&
         std::cmp_equal(rows[1].filled(), rows[1].width()) && startsWithHeader(rows.subspan(1));
}

/// How well a separator explains the rows. At 0, it gives one column.
int meritOf(const Cut& cut, bool hasHeader) {
  const Rows table = cut.table();
  if (cut.width() < 2) return 0;
  if (areEquallyWide(table)) return 2;
  const auto wide = std::ranges::count_if(table, [](const FirstRow& row) { return row.width() > 1; });
  return hasHeader && 2 * wide > std::ssize(table) ? 1 : 0;
}

std::string sepOption(char separator) { return "sep=" + showValue({&separator, 1}); }

const Cut& bestOf(std::span<const Cut> cuts, bool hasHeader) {
  // Text seldom holds a tab, so tabs in a header are its separators.
  const auto rank = [&](const Cut& cut) {
    const int merit = meritOf(cut, hasHeader);
    const bool hasTabs = merit == 2 && hasHeader && cut.separator == '\t';
    return merit == 0 ? std::tuple(0, 0L, false) : std::tuple(merit, -static_cast<std::int64_t>(cut.header), hasTabs);
  };
  const Cut& best = *std::ranges::max_element(cuts, {}, rank);
  if (meritOf(best, hasHeader) < 2 || (!hasHeader && &best == cuts.data())) return best;
  for (const Cut& other : cuts) {
    if (&other == &best || rank(other) != rank(best) || (other.table().size() < 2 && &best == cuts.data())) continue;
    throw JobError(best.rows[0].place + ": the rows can be cut at either of two separators\nhelp: pass " +
                   sepOption(other.separator) + " or " + sepOption(best.separator));
  }
  return best;
}

}  // namespace

CsvStart expectedStart(const ReadOptions& options, Format format) {
  return {.separator = options.separator.value_or(separatorOf(format)), .linesAbove = options.skip};
}

std::optional<CsvStart> findStart(Input& input, const FileRead& file, const ReadOptions& options,
                                  const std::function<bool(std::span<const std::string>)>& fits) {
  std::optional<CsvStart> best;
  for (const CsvStart& candidate : candidates(input, file, options)) {
    const auto endsWithHeader = [&](Rows rows) {
      return hasOnlyTitlesAbove(rows, rows.size() - 1) && fits(rows.back().texts);
    };
    Cut cut{candidate.separator, firstRows(input, file, options, candidate,
                                           [&](Rows rows) { return !options.hasHeader || endsWithHeader(rows); })};
    if (cut.rows.empty() || !endsWithHeader(cut.rows)) continue;
    cut.header = cut.rows.size() - 1;
    if (cut.header == 0) return cut.start();
    if (!best) best = cut.start();
  }
  return best;
}

CsvStart guessStart(Input& input, const FileRead& file, const ReadOptions& options) {
  const std::vector<CsvStart> starts = candidates(input, file, options);
  std::vector<Cut> cuts;
  for (const CsvStart& start : starts) {
    Cut& cut = cuts.emplace_back(start.separator, firstRows(input, file, options, start));
    if (options.hasHeader) cut.header = headerBelowTitles(cut.rows, cuts.size() == 1);
  }
  const Cut& best = bestOf(cuts, options.hasHeader);
  if (best.rows.empty()) return starts.front();
  if (options.hasHeader && mayStartWithTitle(best.table())) {
    const std::string skip = "skip=" + std::to_string(best.table()[0].linesToItsEnd);
    throw JobError(best.table()[0].place + ": this may be a title above the header\nhelp: to pass over it, pass " +
                   skip + "\nhelp: if it is the header, pass `columns=`, or header=false, " + skip);
  }
  return best.start();
}

}  // namespace millrace::rt
