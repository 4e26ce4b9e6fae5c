#include "runtime/exec/bad_rows.h"

#include <simdutf.h>

#include <algorithm>
#include <format>
#include <ranges>

#include "runtime/abi/tuning.h"
#include "runtime/formats/csv_writer.h"
#include "runtime/shuffle/record.h"
#include "runtime/storage/path_pattern.h"

namespace millrace::rt {

namespace {

auto orderOf(const std::pair<std::int64_t, BadRow>& entry) { return std::pair(entry.first, entry.second.order); }

/// Bytes that are not UTF-8 are escaped, so that the rejects can be read.
std::string asText(const std::string& bytes) {
  return simdutf::validate_utf8(bytes.data(), bytes.size()) ? bytes : printable(bytes);
}

std::string lineOf(const BadRow& row, char separator) {
  const bool hasLine = !row.file.empty();
  return csvRow(std::array{asText(row.file), hasLine ? std::to_string(row.line) : "", asText(row.reason),
                           asText(hasLine ? row.text : row.place)},
                separator);
}

}  // namespace

void BadRows::declare(std::int64_t table, const std::string& rejects, const InputFiles& source) {
  reads_[table] = {.number = declarations_++, .file = rejects.empty() ? "" : plainPath(rejects).native()};
  for (std::size_t i = 0; i < source.size() && !rejects.empty(); ++i) {
    const bool mayBeIt = std::filesystem::path(source.path(i)).filename() == std::filesystem::path(rejects).filename();
    if (mayBeIt && plainPath(source.path(i)) == reads_[table].file)
      throw JobError("`rejects=` would replace " + printable(rejects) +
                     ", which this reads\nhelp: keep the rejects somewhere else");
  }
  if (rejects.empty() || files_.contains(reads_[table].file)) return;
  Options given;
  given["path"] = {rejects};
  const WriteOptions options = WriteOptions::from(given);
  if (!isDelimited(options.format) || rejects == "-")
    throw JobError("`rejects=` must name a CSV or TSV file, not " + showValue(rejects));
  // A wrong path is found before work is done.
  if (std::error_code ignored; !std::filesystem::is_other(rejects, ignored)) std::ignore = staging_.create(rejects);
  File& file = files_[reads_[table].file];
  file.options = options;
  file.rows = std::make_unique<SpillingShuffle>(pager_, tempDir_);
}

void BadRows::resume(std::int64_t table, const std::string& rejects, const InputFiles& source,
                     std::optional<BadRow::Order> lastKept) {
  const bool isFirst = !rejects.empty() && !goTo(plainPath(rejects));
  declare(table, rejects, source);
  if (rejects.empty()) return;
  File& file = files_.at(reads_[table].file);
  if (isFirst && openAsStaged(rejects, Staging()) != nullptr) {
    file.options.addsToOld = true;
    file.isStale = false;
  }
  if (file.options.addsToOld) reads_[table].lastKept = lastKept;
}

std::optional<BadRow::Order> BadRows::lastUnreadable(std::int64_t table) const {
  const auto found = reads_.find(table);
  return found == reads_.end() ? std::nullopt : found->second.lastUnreadable;
}

void BadRows::addUnreadable(std::int64_t table, BadRow row) {
  Read& read = reads_.at(table);
  if (read.lastUnreadable >= row.order) return;
  read.lastUnreadable = row.order;
  add(table, std::move(row), read.lastKept >= read.lastUnreadable);
}

void BadRows::add(std::int64_t table, BadRow row, bool isKeptAlready) {
  const Read& read = reads_[table];
  const Entry entry{read.number, std::move(row)};
  ++count_;
  if (!first_ || orderOf(entry) < orderOf(*first_)) first_ = entry;
  if (read.file.empty() || isKeptAlready) return;
  File& file = files_.at(read.file);
  const auto order = std::to_array<std::uint64_t>(
      {std::byteswap(static_cast<std::uint64_t>(read.number)), std::byteswap(entry.second.order.first),
       std::byteswap(static_cast<std::uint64_t>(entry.second.order.second))});
  keep(file, {reinterpret_cast<const char*>(order.data()), sizeof order}, lineOf(entry.second, file.options.separator));
  ++file.count;
  file.isStale = true;
}

void BadRows::keep(File& file, std::string_view key, std::string_view line) {
  const std::int64_t bound = std::ssize(key) + std::ssize(line);
  char* keyEnd = std::ranges::copy(key, rt_record_begin(file.writer, bound)).out;
  rt_record_end(file.writer, bound, keyEnd, std::ranges::copy(line, keyEnd).out);
  if (file.writer.output.openBytes() < tuning().morselBytes) return;
  for (Piece& piece : file.writer.output.take()) file.rows->add(std::move(piece));
}

void BadRows::write() {
  for (File& file : std::views::values(files_)) write(file);
}

void BadRows::writeThoseFoundBy(const std::vector<std::string>& patterns) {
  for (auto& [path, file] : files_) {
    if (std::ranges::any_of(patterns, [&](const std::string& pattern) { return wouldFind(pattern, path); }))
      write(file);
  }
}

void BadRows::write(File& file) {
  const std::vector<Shape> columns{{.name = "file"}, {.name = "line"}, {.name = "reason"}, {.name = "text"}};
  if (!std::exchange(file.isStale, false)) return;
  for (Piece& piece : file.writer.output.take()) file.rows->add(std::move(piece));
  std::unique_ptr<Output> output = staging_.create(file.options.path);
  if (const auto old = file.options.addsToOld ? openAsStaged(file.options.path, Staging()) : nullptr)
    copyAll(*old, *output);
  const auto writer = makeFileWriter(std::move(output), file.options, columns);
  // They are kept again, since the file is written anew if more come.
  std::exchange(file.rows, std::make_unique<SpillingShuffle>(pager_, tempDir_))->sort([&](Source& sorted) {
    for (const auto morsel = sorted.newMorsel(); morsel->claim();) {
      const auto& view = *static_cast<const SortedView*>(morsel->view());
      std::string text;
      for (const char* record : std::span(view.records, static_cast<std::size_t>(view.count))) {
        const std::string_view line(rt_record_payload(record), rt_record_next(record));
        keep(file, partsOf(record).key, line);
        text += line;
      }
      writer->add({.bytes = text});
    }
    return true;
  });
  writer->finish();
}

std::string BadRows::spell() const {
  if (!first_) return "";
  std::string text = std::format("skipped {} bad {}", count_, count_ == 1 ? "row" : "rows");
  for (const File& file : std::views::values(files_)) {
    if (file.count != 0) text += std::format(", {} kept in {}", file.count, printable(file.options.path));
  }
  return text + "\n  first at " + first_->second.place + ": " + printable(first_->second.reason) + "\n";
}

}  // namespace millrace::rt
