#include "runtime/columns/reading.h"

#include <simdutf.h>

#include <algorithm>

#include "runtime/storage/encoding.h"
#include "runtime/storage/partition_path.h"
#include "runtime/storage/plugins.h"

namespace millrace::rt {

namespace {

Cell constantOf(const std::optional<std::string>& value, const Shape& column, bool isGuessed, FileRead& file) {
  const Str text = borrowed(file.text.copy(value.value_or("")));
  if (!simdutf::validate_utf8(text.data, text.size))
    throw JobError(printable(file.name) + ": the path is not UTF-8, so it cannot give `" + printable(column.name) +
                   "`");
  const bool isNull = !value || (text.size == 0 && !column.is(Shape::Kind::String));
  if (isNull && column.isOptional) return kNullCell;
  const Spellings spellings{.isGuessed = isGuessed};
  if (Cell cell{}; !isNull && !column.isNested() && parseValue(text, column, spellings, cell)) return cell;
  const std::string message = printable(file.name) + ": in its path, " + explainMisfit(text, column, spellings);
  if (isGuessed) throw Contradiction(message, column.name, text.view());
  throw JobError(message);
}

}  // namespace

std::vector<std::string> FileRead::storedNames() const {
  std::vector<std::string> names;
  for (const Stored& column : stored) names.push_back(column.shape->name);
  return names;
}

std::size_t Reading::slotCount() const {
  if (takesWholeDocuments) return 1;
  return checksUnused() ? columns.size() : std::ranges::count(columns, true, &ReadColumn::isUsed);
}

FileFormat Reading::formatOf(std::size_t file) const {
  if (!files->address(file).empty()) return {.format = Format::Bson};
  const std::string& path = files->path(file);
  FileFormat format = options.format;
  if (files->schema(file) != nullptr) format = format.orElse({.format = Format::Odps});
  format = format.orElse(formatOfPath(path));
  // As in `sales.parquet/000000_0`.
  return format.orElse({.format = formatOfPath(tableFolderOf(path).native()).format.value_or(Format::Csv)});
}

std::optional<FileRead> Reading::plan(std::size_t file) const {
  const FileFormat format = formatOf(file);
  FileRead read{.number = file,
                .name = inputName(files->path(file)),
                .format = *format.format,
                .compression = format.compression};
  std::vector<PartitionValue> fromPath;
  if (read.format != Format::Lines) fromPath = partitionOf(files->path(file));
  if (!options.fileColumn.empty()) fromPath.push_back({.key = options.fileColumn, .value = files->path(file)});
  for (const PartitionValue& each : fromPath) read.pathColumns.push_back(each.key);

  std::size_t usedSlot = 0;
  std::size_t checkedSlot = std::ranges::count(columns, true, &ReadColumn::isUsed);
  for (const auto& [shape, isUsed] : columns) {
    const auto isNamed = [&](const PartitionValue& each) {
      return each.key == shape.name || (!isGuessed() && looseName(each.key) == looseName(shape.name));
    };
    const auto given = std::ranges::find_last_if(fromPath, isNamed);
    if (given.empty()) {
      const std::size_t unused = checksUnused() && !isUsed ? checkedSlot++ : FileRead::kNoSlot;
      read.stored.push_back({.shape = &shape, .slot = isUsed ? usedSlot++ : unused});
    } else if (isUsed) {
      read.constants.push_back(
          {.slot = usedSlot++, .value = constantOf(given.front().value, shape, isGuessed(), read)});
    }
  }
  if (mayMatch && !read.constants.empty() && !mayMatch(boundsOf(read))) return std::nullopt;
  return read;
}

std::vector<Bounds> Reading::boundsOf(const FileRead& file) const {
  std::vector<Bounds> bounds(std::ranges::count(columns, true, &ReadColumn::isUsed));
  for (const auto& [slot, value] : file.constants) {
    if (slot < bounds.size()) bounds[slot] = {.knowledge = Knowledge::Value, .least = value, .greatest = value};
  }
  return bounds;
}

std::shared_ptr<Input> Reading::open(const FileRead& file) const {
  if (const std::string& address = files->address(file.number); !address.empty()) {
    if (options.format.format == Format::Lines) throw JobError("a collection has no lines\nhelp: use `read`");
    return loadPlugin<OpenCollection, Plugin::Mongodb>()(address, *this);
  }
  std::shared_ptr<Input> input = decompress(files->open(file.number), file.compression, file.name);
  const bool isText = file.format != Format::Parquet && file.format != Format::Bson;
  return isText && !options.encoding.empty() ? transcode(std::move(input), options.encoding, file.name) : input;
}

Binding Reading::bind(FileRead& file, std::span<const std::string> header) const {
  const std::vector<std::string> names = file.storedNames();
  Binding binding = isGuessed() ? bindGuessedColumns(names, header, file.pathColumns) : bindColumns(names, header);
  for (const std::string& name : file.pathColumns) {
    if (!binding || !std::ranges::contains(header, name)) continue;
    if (name == options.fileColumn)
      return std::unexpected("it has a column `" + printable(name) +
                             "` already\nhelp: give `file_column=` another name");
    file.notes.push_back("column `" + printable(name) +
                         "` is taken from the names of folders, and not from the files in them");
  }
  return binding;
}

}  // namespace millrace::rt
