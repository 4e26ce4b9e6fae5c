#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/abi/source.h"
#include "runtime/formats/file_writer.h"
#include "runtime/spill/spilling_shuffle.h"
#include "runtime/storage/input_files.h"

namespace millrace::rt {

/// The rows that a job's reads have skipped. A read is known by the id of its table. Methods throw JobError.
class BadRows {
 public:
  BadRows(Staging& staging, Pager& pager, std::string tempDir)
      : staging_(staging), pager_(pager), tempDir_(std::move(tempDir)) {}

  /// Each time that a read which skips is written. `rejects` may be empty.
  void declare(std::int64_t table, const std::string& rejects, const InputFiles& source);
  /// The same for one of an earlier entry at the prompt. Its rejects stay, and hold the unreadable rows up to
  /// `lastKept`.
  void resume(std::int64_t table, const std::string& rejects, const InputFiles& source,
              std::optional<BadRow::Order> lastKept);
  [[nodiscard]] std::optional<BadRow::Order> lastUnreadable(std::int64_t table) const;
  /// In input order. Those of a source that is scanned again are not counted again.
  void addUnreadable(std::int64_t table, BadRow row);
  void addRejected(std::int64_t table, BadRow row) { add(table, std::move(row), false); }
  /// Brings the `rejects=` files up to date.
  void write();
  /// Only those that a `read` is about to find.
  void writeThoseFoundBy(const std::vector<std::string>& patterns);
  /// Whether any `read` skips them.
  [[nodiscard]] bool areAllowed() const { return !reads_.empty(); }
  /// Whether rejects go to this plainPath().
  [[nodiscard]] bool goTo(const std::string& path) const { return files_.contains(path); }
  [[nodiscard]] std::int64_t count() const { return count_; }
  /// As lines; empty if there were none.
  [[nodiscard]] std::string spell() const;

 private:
  /// With the number of its read's declaration.
  using Entry = std::pair<std::int64_t, BadRow>;

  struct Read {
    std::int64_t number;
    /// The plainPath() of its rejects, or empty.
    std::string file;
    std::optional<BadRow::Order> lastUnreadable;
    std::optional<BadRow::Order> lastKept;
  };
  struct File {
    WriteOptions options;
    /// Lines of text, by their place in the input. The latest are in `writer`.
    std::unique_ptr<SpillingShuffle> rows;
    Task writer;
    std::int64_t count = 0;
    bool isStale = true;
  };

  void add(std::int64_t table, BadRow row, bool isKeptAlready);
  void write(File& file);
  static void keep(File& file, std::string_view key, std::string_view line);

  Staging& staging_;
  Pager& pager_;
  std::string tempDir_;
  std::int64_t declarations_ = 0;
  std::map<std::int64_t, Read> reads_;
  std::map<std::string, File> files_;
  std::int64_t count_ = 0;
  std::optional<Entry> first_;
};

}  // namespace millrace::rt
