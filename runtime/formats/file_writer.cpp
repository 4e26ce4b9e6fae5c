#include "runtime/formats/file_writer.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "runtime/formats/csv_writer.h"
#include "runtime/formats/parquet_plugin.h"

namespace millrace::rt {

namespace {

class TextWriter final : public FileWriter {
 public:
  TextWriter(std::unique_ptr<Output> output, std::string header, bool isArray)
      : output_(std::move(output)), header_(std::move(header)), isArray_(isArray) {}

  void add(const Piece& rows) override {
    const bool isFirst = std::exchange(isEmpty_, false);
    if (isFirst) output_->write(header_);
    // An array's first item has no comma.
    output_->write(rows.bytes.substr(isFirst && isArray_ ? 1 : 0));
  }

  void finish() override {
    if (isEmpty_) output_->write(header_);
    if (isArray_) output_->write(isEmpty_ ? "]\n" : "\n]\n");
    output_->finish();
  }

 private:
  std::unique_ptr<Output> output_;
  std::string header_;
  bool isArray_;
  bool isEmpty_ = true;
};

void requireWritable(const WriteOptions& options) {
  if (options.format == Format::Bson)
    throw JobError("BSON can be read, but not written\nhelp: write JSON Lines, which `mongoimport` takes");
  if (options.format == Format::Parquet && options.compression != Compression::None)
    throw JobError("Parquet is compressed inside\nhelp: leave out the `.gz` or `.zst`");
  requireUsableSeparator(options.separator);
  // Numbers and booleans are written without quotes.
  if (std::isalnum(static_cast<unsigned char>(options.separator)) != 0 ||
      std::string_view(".+-:").contains(options.separator))
    throw JobError("`sep` cannot be a letter, a digit, `.`, `:`, `+` or `-`");
  if (options.null.size() > RowStyle::kMaxNullBytes ||
      options.null.find_first_of({options.separator, '"', '\r', '\n'}) != std::string::npos)
    throw JobError("`null` must be at most 16 bytes, with no separator, quote or line ending");
  if (options.path == "-" && (options.format == Format::Odps || !options.partitionBy.empty()))
    throw JobError("this writes a folder, so it needs a path\nhelp: write it like `write(\"out/\", …)`");
}

}  // namespace

WriteOptions WriteOptions::from(const Options& given, bool isOdpsTable) {
  WriteOptions options{.path = withoutFileScheme(given.text("path", "-")), .partitionBy = given.list("partition_by")};
  if (options.path.contains('\0')) throw JobError("the path " + showValue(options.path) + " holds a zero byte");
  options.mode =
      static_cast<WriteMode>(std::ranges::find(kWriteModes, given.text("mode", "replace")) - kWriteModes.begin());
  options.key = given.list("key");
  options.addsToOld = given.flag("adds_to_old", false);
  options.endsOldLine = given.flag("ends_old_line", false);
  if (isAddress(options.path)) {
    for (const std::string name : {"format", "sep", "null", "header", "partition_by"}) {
      if (!given.text(name).empty()) throw JobError("`" + name + "=` is for files, and not for a collection");
    }
    options.format = Format::Bson;
    return options;
  }
  const std::optional<char> separator = characterFrom(given.text("sep"), "sep");
  const Format delimited = options.isFolder() && separator == '\t' ? Format::Tsv : Format::Csv;
  const FileFormat format = formatNamed(given.text("format"))
                                .orElse(formatOfPath(options.path))
                                .orElse({.format = isOdpsTable ? Format::Odps : delimited});
  options.format = *format.format;
  options.compression = format.compression;
  const bool isOdps = options.format == Format::Odps;
  if (isOdpsTable && !isOdps)
    throw JobError(
        printable(options.path) +
        " is an ODPS table, since it has a `__schema__`\nhelp: pass format=\"odps\", or choose another folder");
  if ((isOdps || !isDelimited(options.format)) && (separator || !given.text("null").empty()))
    throw JobError("`sep=` and `null=` are only for CSV and TSV");
  options.separator = separator.value_or(separatorOf(options.format));
  options.hasHeader = given.flag("header", true) && !isOdps;
  options.null = isOdps ? "\\N" : given.text("null");
  requireWritable(options);
  if ((isOdps || !options.partitionBy.empty()) && !options.isFolder() && !options.path.empty()) options.path += '/';
  return options;
}

RowStyle WriteOptions::style() const {
  RowStyle style{
      .separator = separator, .isOdps = format == Format::Odps, .nullSize = static_cast<std::uint8_t>(null.size())};
  null.copy(style.null.data(), style.null.size());
  if (isJson(format)) style.form = format == Format::Json ? RowForm::JsonItems : RowForm::JsonLines;
  if (format == Format::Parquet || format == Format::Bson) style.form = RowForm::Records;
  return style;
}

std::unique_ptr<FileWriter> makeFileWriter(std::unique_ptr<Output> output, const WriteOptions& options,
                                           std::span<const Shape> columns) {
  if (options.format == Format::Parquet) return parquetPlugin().makeWriter(std::move(output), columns);
  std::string header = options.format == Format::Json ? "[" : "";
  if (options.addsToOld && !options.isFolder()) {
    header = options.endsOldLine ? "\n" : "";
  } else if (isDelimited(options.format) && options.hasHeader) {
    std::vector<std::string> names;
    for (const Shape& column : columns) names.push_back(column.name);
    header = csvRow(names, options.separator);
  }
  return std::make_unique<TextWriter>(compress(std::move(output), options.compression), std::move(header),
                                      options.format == Format::Json);
}

}  // namespace millrace::rt
