// A file's columns, for a `read` that does not declare them.

#include "runtime/plugins/parquet/file.h"
#include "runtime/plugins/parquet/leaf_reader.h"
#include "runtime/plugins/parquet/plugin.h"

namespace millrace::rt::pq {

namespace {

/// False if a value may not fit.
bool settle(const File& file, const Field& field, Shape& shape, bool readsValues) {
  bool isSure = true;
  for (std::size_t i = 0; i < field.parts.size(); ++i)
    isSure = settle(file, field.parts[i], shape.parts[i], readsValues) && isSure;
  if (field.leaf < 0 || !mayMisfit(file.describe(field.leaf))) return isSure;
  if (readsValues && holdsMisfit(file, field.leaf, shape))
    shape.kind = shape.is(Shape::Kind::Int) ? Shape::Kind::Decimal : Shape::Kind::String;
  return readsValues;
}

}  // namespace

ParquetPlugin::Columns columnsOf(const Reading& reading, const FileRead& read, bool readsValues) {
  const File file(reading, read);
  const Field row{.shape = {.kind = Shape::Kind::Record}, .parts = file.columns()};
  Shape shape = row.wholeShape();
  const bool areSure = inFile(read.name, [&] { return settle(file, row, shape, readsValues); });
  return {.shapes = std::move(shape.parts), .areSure = areSure};
}

}  // namespace millrace::rt::pq
