#include "runtime/formats/field_decoder.h"

#include <algorithm>

namespace millrace::rt {

using Kind = Shape::Kind;

FieldDecoder::FieldDecoder(const Reading& reading, const FileRead& file, const RowLayout& layout, TextArena& arena)
    : layout_(layout), spellings_(reading.options.spellings), readers_(layout.columns.size()) {
  // Nothing is guessed where a schema gives the types.
  spellings_.isOdps = file.format == Format::Odps;
  spellings_.isGuessed = spellings_.isGuessed && !spellings_.isOdps;
  for (std::size_t i = 0; i < readers_.size(); ++i) {
    if (layout.columns[i].shape->isNested()) readers_[i].emplace(*layout.columns[i].shape, spellings_, arena);
  }
}

bool FieldDecoder::isNeeded(const Reading& reading, const FileRead& file) {
  const auto isSpecial = [&](const FileRead::Stored& column) {
    return column.slot != FileRead::kNoSlot &&
           (column.shape->isNested() || reading.options.spellings.changes(*column.shape));
  };
  return !reading.takesFields || reading.options.skipsBadRows || file.format == Format::Odps ||
         !file.constants.empty() || std::ranges::any_of(file.stored, isSpecial);
}

void FieldDecoder::decode(const FieldsView& view, std::size_t first, std::size_t count, CellBatch& batch) {
  const Rows rows{.view = view, .first = first, .count = count, .batch = batch};
  for (std::size_t column = 0; column < layout_.columns.size(); ++column) {
    const Shape& shape = *layout_.columns[column].shape;
    const bool isPlain = !spellings_.changes(shape);
    if (shape.is(Kind::String)) {
      decodePlain<Kind::String>(rows, column);
    } else if (isPlain && shape.is(Kind::Int)) {
      decodePlain<Kind::Int>(rows, column);
    } else if (isPlain && shape.is(Kind::Float)) {
      decodePlain<Kind::Float>(rows, column);
    } else {
      for (std::size_t row = 0; row < count; ++row) decodeAny(rows, column, row);
    }
  }
}

template <Kind kKind>
void FieldDecoder::decodePlain(const Rows& rows, std::size_t column) {
  const FieldsView view = rows.view;
  const bool isGuessed = spellings_.isGuessed;
  Cell* cells = rows.batch.column(layout_.columns[column].slot);
  for (std::size_t row = 0; row < rows.count; ++row) {
    const Str field = rt_field(view, static_cast<std::int64_t>(rows.first + row), static_cast<std::int64_t>(column));
    if (field.size == 0 || field.data[0] == '\\' || !parsePlainValue(field, kKind, 0, isGuessed, cells[row]))
        [[unlikely]]
      decodeAny(rows, column, row);
  }
}

void FieldDecoder::decodeAny(const Rows& rows, std::size_t column, std::size_t row) {
  const Shape& shape = *layout_.columns[column].shape;
  Cell& cell = rows.batch.column(layout_.columns[column].slot)[row];
  const Str field = rt_field(rows.view, static_cast<std::int64_t>(rows.first + row), static_cast<std::int64_t>(column));
  const bool isText = shape.is(Kind::String);
  const bool isOdpsNull = spellings_.isOdps && field.view() == "\\N" && field.data[-1] != layout_.dialect.quote;
  const bool isEmpty = field.size == 0 && !(isText && (spellings_.isOdps || rt_field_is_quoted(field)));
  if (shape.isOptional && (isOdpsNull || isEmpty)) {
    cell = kNullCell;
    return;
  }
  std::optional<CellBatch::Problem> problem;
  if (shape.isNested() && !isEmpty && !isOdpsNull) {
    problem = readers_[column]->readField(field, cell);
  } else if (isOdpsNull) {
    problem = {.message = explainNull(shape)};
  } else if (shape.isNested() || !parseValue(field, shape, spellings_, cell)) {
    cell = kNullCell;
    if (spellings_.isGuessed && field.view().find_first_not_of(' ') == std::string_view::npos) return;
    problem = {.message = explainMisfit(field, shape, spellings_)};
    if (spellings_.isGuessed) problem->contradiction = Contradiction(problem->message, shape.name, field.view());
  }
  if (!problem) return;
  problem->row = row;
  rows.batch.problems.push_back(std::move(*problem));
}

}  // namespace millrace::rt
