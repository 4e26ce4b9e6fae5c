#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "runtime/abi/counters.h"
#include "runtime/abi/error.h"
#include "runtime/abi/linkage.h"
#include "runtime/abi/source.h"
#include "runtime/memory/block_writer.h"
#include "runtime/memory/heap.h"

namespace millrace::rt {

struct Job;
class FoldTable;
class JoinTable;
class Origins;
class TopK;

/// How generated code hands over the rows of an output.
enum class RowForm : std::int64_t {
  Delimited,
  /// An object on each line.
  JsonLines,
  /// The same, with a comma and the newline before each.
  JsonItems,
  /// With every column in the payload.
  Records,
};

/// How an output wants its rows.
struct RowStyle {
  static constexpr std::size_t kMaxNullBytes = 16;

  RowForm form = RowForm::Delimited;
  char separator = ',';
  /// Whether a row of nothing but separators is marked, so that readers do not skip it.
  bool marksBlankRows = true;
  /// Timestamps are spelt as in an ODPS table.
  bool isOdps = false;
  std::uint8_t nullSize = 0;
  std::array<char, kMaxNullBytes> null{};
};

/// A call of `reject`.
struct Rejection {
  BadRow row;
  Site site;
  /// The `read` that the rejecting mapper's rows come from.
  std::int64_t table = 0;
};

/// What a row must be like to pass the filters that follow its `read`. One with a null there does not.
struct Condition {
  enum class Test : std::int64_t { Equal, Less, LessEqual, Greater, GreaterEqual, StartsWith };

  std::size_t column;
  Test test;
  /// Of the column's type: a string's bytes, or else a Cell's `low`.
  std::variant<std::string, std::int64_t> value;
};

/// What one thread needs to run generated code. It is the first argument of every generated function.
struct alignas(kCacheLine) Task {
  Heap heap;
  BlockWriter output;
  /// Which row or group of the morsel is being worked on. Kept rows are numbered through their whole table.
  std::int64_t row = 0;
  /// Set for a kept row.
  const char* record = nullptr;
  /// While a view runs: where that row came from.
  std::function<BadRow()> locate;
  /// Starts at the morsel's number in the input, shifted left by 32. Counting on from there orders all of a stage's
  /// rows.
  std::int64_t position = 0;
  RowStyle style;
  /// With `partition_by`: the values of the partition that rows are going to, and who numbers partitions.
  std::vector<std::optional<std::string>> partition;
  bool isPartitionStale = true;
  std::function<std::int64_t(const std::vector<std::optional<std::string>>&)> numberPartition;
  /// The rows of the view that mappers have rejected. While `isRejecting`, the last one's mapper has yet to return.
  std::vector<Rejection> rejections;
  bool isRejecting = false;
  /// Whether the `read` of that id skips bad rows.
  std::function<bool(std::int64_t)> skipsBadRows;
  /// For bytes that are needed only until the next row.
  Block scratch;
  bool isSmallShuffle = false;
  FoldTable* fold = nullptr;
  TopK* topK = nullptr;
  /// For each of the stage's feeds that is a join: its hash table, or null if it goes through the shuffle.
  const JoinTable* const* joins = nullptr;
  /// Set while the left side of a sorted join runs, if its rows are to remember where they came from.
  Origins* origins = nullptr;
  /// In a stage with a limit: how many more rows this morsel may give.
  std::int64_t rowsLeft = 0;
  /// A recursive function refuses to run too deep, or with the stack below this.
  std::int64_t callDepth = 0;
  const char* stackLimit = nullptr;
  /// Set when the stage needs no more from this task, and polled in unbounded loops.
  std::atomic<bool> cancelled = false;
  /// What blocks printed and counted, held until the morsel's turn comes.
  std::string printed;
  Counters counters;
  /// While set, they do neither.
  bool isMuted = false;
  /// What Feed::giveConditions has given.
  std::vector<Condition> conditions;
  /// The last place in the script that may have allocated.
  Site allocating = nullptr;
  /// Null in a worker: only top-level code starts stages.
  Job* job = nullptr;
};

/// Stops the job with `message`.
[[noreturn]] void raise(Site site, const std::string& message);

/// Gives any error of `action` that has no place in the script this one.
template <typename Action>
auto withSite(Site site, const Action& action) {
  try {
    return action();
  } catch (const JobError& error) {
    if (!error.site().empty()) throw;
    raise(site, error.what());
  }
}

}  // namespace millrace::rt
