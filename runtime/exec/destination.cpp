#include "runtime/exec/destination.h"

#include <set>
#include <span>
#include <utility>

#include "runtime/formats/table_printer.h"
#include "runtime/storage/input_files.h"
#include "runtime/values/dict.h"

namespace millrace::rt {

namespace {

class ConsoleOutput final : public Output {
 public:
  explicit ConsoleOutput(Console& console) : console_(console) {}

  void write(std::string_view bytes) override {
    console_.write(bytes);
    console_.flush();
  }
  void finish() override {}

 private:
  Console& console_;
};

class OneWriter final : public Destination {
 public:
  OneWriter(RowStyle style, MakeWriter makeWriter) : Destination(style), makeWriter_(std::move(makeWriter)) {}

  void begin(std::vector<Shape> columns) override { writer_ = makeWriter_(columns); }

  bool add(const Piece& rows) override {
    writer_->add(rows);
    return true;
  }

  void finish() override { writer_->finish(); }

 private:
  MakeWriter makeWriter_;
  std::unique_ptr<FileWriter> writer_;
};

class OneFile final : public Destination {
 public:
  OneFile(WriteOptions options, Staging& staging, Console& console)
      : Destination(options.style()),
        options_(std::move(options)),
        console_(console),
        output_(isConsole() ? std::make_unique<ConsoleOutput>(console) : staging.create(options_.path)),
        old_(options_.addsToOld ? openAsStaged(options_.path, staging) : nullptr) {}

  void begin(std::vector<Shape> columns) override { columns_ = std::move(columns); }

  bool add(const Piece& rows) override {
    writer().add(rows);
    return !isConsole() || console_.isOpen();
  }

  void finish() override {
    if (!isAdopted_) writer().finish();
  }

  [[nodiscard]] std::optional<Files> files() const override {
    return output_->isStaged() ? std::optional(Files{.options = options_}) : std::nullopt;
  }

  void adopt(const std::string& file, std::int64_t /*part*/) override {
    output_->adopt(file);
    isAdopted_ = true;
  }

 private:
  [[nodiscard]] bool isConsole() const { return options_.path == "-"; }

  FileWriter& writer() {
    if (writer_ != nullptr) return *writer_;
    if (old_ != nullptr) copyAll(*old_, *output_);
    writer_ = makeFileWriter(std::move(output_), options_, columns_);
    return *writer_;
  }

  WriteOptions options_;
  const Console& console_;
  std::unique_ptr<Output> output_;
  std::shared_ptr<Input> old_;
  std::vector<Shape> columns_;
  std::unique_ptr<FileWriter> writer_;
  bool isAdopted_ = false;
};

class Aligned final : public Destination {
 public:
  Aligned(Console& console, std::int64_t maxRows)
      : Destination({.marksBlankRows = false}), console_(console), maxRows_(maxRows) {}

  void begin(std::vector<Shape> columns) override {
    std::vector<TablePrinter::Column> headings;
    for (const Shape& column : columns) headings.push_back({column.name, spell(column), column.isNumeric()});
    printer_ = std::make_unique<TablePrinter>(std::move(headings), maxRows_);
  }

  bool add(const Piece& rows) override {
    const bool wantsMore = printer_->add(rows.bytes);
    console_.write(printer_->takeFullPages());
    return wantsMore;
  }
  void finish() override { console_.write(printer_->render()); }

 private:
  Console& console_;
  std::int64_t maxRows_;
  std::unique_ptr<TablePrinter> printer_;
};

}  // namespace

void Destination::adopt(const std::string& file, std::int64_t /*part*/) {
  throw std::logic_error("only files can adopt " + file);
}

std::vector<Shape> headingsOf(const Stage& stage) {
  std::vector<Shape> headings;
  for (const Column& column : std::span(stage.outputColumns, static_cast<std::size_t>(stage.outputColumnCount))) {
    const Shape shape = unpackShape(column.shape);
    if (column.openNames == nullptr) {
      headings.push_back(shape);
      continue;
    }
    Dict& names = **column.openNames;
    for (const Str name :
         std::span(reinterpret_cast<const Str*>(names.entries()), static_cast<std::size_t>(names.size))) {
      headings.emplace_back(shape).name = name.view();
    }
  }
  std::set<std::string_view> seen;
  for (const Shape& heading : headings) {
    if (seen.insert(heading.name).second) continue;
    throw JobError("the data gives a second column named " + showValue(heading.name) + "\nhelp: `rename` the first");
  }
  if (headings.empty()) throw JobError("the table has no columns, since the data gives none");
  return headings;
}

std::unique_ptr<Destination> makeFromWriter(RowStyle style, MakeWriter makeWriter) {
  return std::make_unique<OneWriter>(style, std::move(makeWriter));
}

std::unique_ptr<Destination> makeFile(WriteOptions options, Staging& staging, Console& console) {
  const bool isBinary = options.format == Format::Parquet || options.compression != Compression::None;
  if (isBinary && options.path == "-" && console.isTerminal())
    throw JobError(
        "standard output is a terminal, and this format is not text\nhelp: give `write` a path, or redirect the "
        "output");
  return std::make_unique<OneFile>(std::move(options), staging, console);
}

std::unique_ptr<Destination> makeAligned(Console& console, std::int64_t maxRows) {
  return std::make_unique<Aligned>(console, maxRows);
}

}  // namespace millrace::rt
