#include "runtime/formats/first_rows.h"

#include <ranges>

#include "runtime/formats/record_reader.h"

namespace millrace::rt {

namespace {

constexpr std::size_t kRowsLookedAt = 16;

bool isNumber(const std::string& text, char mark) {
  Cell cell{};
  return parseValue(PaddedText(text).str(), {.kind = Shape::Kind::Float}, {.decimalMark = mark}, cell);
}

bool hasDecimalComma(const std::string& text) {
  return text.contains(',') && isNumber(text, ',') && !isNumber(text, '.');
}

}  // namespace

std::vector<FirstRow> firstRows(Input& input, const FileRead& file, const ReadOptions& options, const CsvStart& start,
                                const std::function<bool(std::span<const FirstRow>)>& isEnough) {
  std::vector<FirstRow> rows;
  try {
    RecordReader reader(input, file.name);
    reader.startText();
    reader.skipLines(start.linesAbove);
    while (rows.size() < kRowsLookedAt && (rows.empty() || !isEnough || !isEnough(rows))) {
      const FieldsView* view = reader.nextRow({.separator = start.separator, .quote = options.quote});
      if (view == nullptr || reader.width() > kMaxHeaderFields) break;
      FirstRow& row = rows.emplace_back(FirstRow{
          .linesAbove = reader.rowLine() - 1, .linesToItsEnd = reader.nextLine() - 1, .place = reader.describeRow()});
      for (std::uint32_t i = 0; i < reader.width(); ++i) {
        row.texts.emplace_back(rt_field(*view, 0, i).view());
        row.fields.push_back(FieldTypes().with(rt_field(*view, 0, i), options.spellings));
      }
    }
  } catch (const JobError&) {
    return rows;
  }
  return rows;
}

// `1.200` is taken for thousands beside a `2,5`, or beside a `7`: whatever writes three places would write `7.000`.
void refuseGroupedPoints(std::span<const FirstRow> rows, const RowLayout& layout) {
  const bool hasCommas =
      std::ranges::any_of(rows, [](const FirstRow& row) { return std::ranges::any_of(row.texts, hasDecimalComma); });
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    const Shape& column = *layout.columns[i].shape;
    const std::uint32_t field = layout.usedFields[i];
    if (!column.is(Shape::Kind::Float) && !column.is(Shape::Kind::Decimal)) continue;
    const FirstRow* grouped = nullptr;
    bool hasWhole = false;
    bool hasFraction = false;
    for (const FirstRow& row : rows) {
      if (field >= row.width() || !row.fields[field].has(FieldTypes::Float) || !row.fields[field].hasSeenValue())
        continue;
      const std::string& text = row.texts[field];
      hasWhole = hasWhole || !text.contains('.');
      hasFraction = hasFraction || !isNumber(text, ',');
      if (grouped == nullptr && text.contains('.') && (hasCommas || text.ends_with('0'))) grouped = &row;
    }
    if (grouped == nullptr || hasFraction || !(hasCommas || hasWhole)) continue;
    throw JobError(grouped->place + ": column `" + printable(column.name) + "` holds " +
                   showValue(grouped->texts[field]) +
                   ", whose point may mark thousands\nhelp: " + std::string(kDecimalMarkHint));
  }
}

bool startsWithUnits(std::span<const FirstRow> rows) {
  if (rows.size() < 3 || !rows[0].isAllText() || rows[0].filled() < 2) return false;
  std::int64_t count = 0;
  for (std::size_t i = 0; i < rows[0].width(); ++i) {
    const auto isFilled = [&](const FirstRow& row) { return i < row.width() && row.fields[i].hasSeenValue(); };
    const auto isNumeric = [&](const FirstRow& row) { return row.fields[i].has(FieldTypes::Int | FieldTypes::Float); };
    auto values = rows.subspan(1) | std::views::filter(isFilled);
    if (rows[0].fields[i].isText() && std::ranges::distance(values) > 1 && std::ranges::all_of(values, isNumeric))
      ++count;
  }
  return count > 2 || 2 * count >= rows[0].filled();
}

}  // namespace millrace::rt
