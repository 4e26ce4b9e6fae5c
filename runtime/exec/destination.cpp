#include "runtime/exec/destination.h"

#include <utility>
#include <vector>

#include "runtime/formats/csv_writer.h"
#include "runtime/formats/table_printer.h"

namespace millrace::rt {
namespace {

class Delimited final : public Destination {
 public:
  Delimited(std::unique_ptr<Output> file, Console& console, char separator, bool hasHeader)
      : Destination(separator), file_(std::move(file)), console_(console), hasHeader_(hasHeader) {}

  [[nodiscard]] bool isReadBack() const override { return true; }

  void begin(std::span<const Column> columns) override {
    std::vector<std::string> names;
    for (const Column& column : columns) names.emplace_back(column.name);
    if (hasHeader_) header_ = csvHeader(names, separator());
  }

  // The header waits for the first rows, so that a job that fails before them prints nothing.
  bool add(std::string_view rows) override {
    if (!header_.empty()) write(std::exchange(header_, {}));
    write(rows);
    return file_ != nullptr || console_.isOpen();
  }

  void finish() override {
    add({});
    if (file_ != nullptr) file_->finish();
  }

 private:
  void write(std::string_view bytes) {
    if (file_ != nullptr) {
      file_->write(bytes);
    } else {
      console_.write(bytes);
      console_.flush();
    }
  }

  std::unique_ptr<Output> file_;
  Console& console_;
  bool hasHeader_;
  std::string header_;
};

class Aligned final : public Destination {
 public:
  Aligned(Console& console, std::int64_t maxRows) : Destination(','), console_(console), maxRows_(maxRows) {}

  [[nodiscard]] bool isReadBack() const override { return false; }

  void begin(std::span<const Column> columns) override {
    std::vector<TablePrinter::Column> headings;
    for (const Column& column : columns) {
      const std::string_view type = column.type;
      headings.push_back({column.name, column.type, type.starts_with("int") || type.starts_with("float")});
    }
    printer_ = std::make_unique<TablePrinter>(std::move(headings), maxRows_);
  }

  bool add(std::string_view rows) override { return printer_->add(rows); }
  void finish() override { console_.write(printer_->render()); }

 private:
  Console& console_;
  std::int64_t maxRows_;
  std::unique_ptr<TablePrinter> printer_;
};

}  // namespace

std::unique_ptr<Destination> makeDelimited(std::unique_ptr<Output> file, Console& console, char separator,
                                           bool hasHeader) {
  return std::make_unique<Delimited>(std::move(file), console, separator, hasHeader);
}

std::unique_ptr<Destination> makeAligned(Console& console, std::int64_t maxRows) {
  return std::make_unique<Aligned>(console, maxRows);
}

}  // namespace millrace::rt
