#include "runtime/formats/csv_source.h"

#include <numeric>

#include "runtime/formats/csv_header.h"
#include "runtime/formats/fields.h"
#include "runtime/formats/file_format.h"
#include "runtime/formats/text_source.h"
#include "runtime/storage/input_files.h"

namespace millrace::rt {
namespace {

/// A header wider than this is some other kind of file, and its names would take many times its size in memory.
constexpr std::uint32_t kMaxHeaderFields = 1'000'000;

Dialect dialectFor(const std::string& path, const CsvOptions& options) {
  return {.separator = options.separator.value_or(separatorFor(path)), .quote = options.quote};
}

RowLayout readLayout(RecordReader& reader, const Dialect& dialect, const CsvOptions& options,
                     const std::vector<CsvColumn>& columns) {
  RowLayout layout{.dialect = dialect, .hasHeader = options.hasHeader};
  std::vector<std::uint32_t> positions(columns.size());
  reader.skipLines(options.skip);
  // Where a header is wanted and none is found, there are no rows either.
  if (const FieldsView* header = options.hasHeader ? reader.nextRow(dialect) : nullptr) {
    if (reader.width() > kMaxHeaderFields) {
      throw JobError(reader.describeRow() + ": the header has " + std::to_string(reader.width()) +
                     " columns, and the limit is " + std::to_string(kMaxHeaderFields));
    }
    for (std::uint32_t field = 0; field < reader.width(); ++field)
      layout.names.emplace_back(rt_field(*header, 0, field).view());
    positions = bindColumns(columns, layout.names, dialect.separator, reader.describeRow());
  } else {
    for (const CsvColumn& column : columns) layout.names.push_back(column.name);
    std::ranges::iota(positions, 0U);
  }

  layout.width = static_cast<std::uint32_t>(layout.names.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!columns[i].isUsed) continue;
    layout.usedFields.push_back(positions[i]);
    layout.nullSpellings.push_back(columns[i].isNullable ? options.nullSpellings : std::vector<std::string>());
  }
  return layout;
}

}  // namespace

std::unique_ptr<Source> openCsv(std::shared_ptr<InputFiles> files, CsvOptions options, std::vector<CsvColumn> columns) {
  if (options.skip < 0) throw JobError("`skip=` is " + std::to_string(options.skip) + ", and cannot be negative");
  if (columns.empty() && !options.hasHeader) throw JobError("a file without a header needs at least one column");
  for (std::size_t i = 0; i < files->size(); ++i) {
    requireDelimitedFormat(files->path(i));
    requireUsableSeparator(dialectFor(files->path(i), options).separator, options.quote);
  }
  return openText(std::move(files), [options = std::move(options), columns = std::move(columns)](
                                        const std::string& path, RecordReader& reader) {
    return readLayout(reader, dialectFor(path, options), options, columns);
  });
}

}  // namespace millrace::rt
