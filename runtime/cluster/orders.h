// What the coordinator tells a task, and what the task tells it. A round is some tasks that do the same work.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "runtime/abi/counters.h"
#include "runtime/abi/source.h"
#include "runtime/columns/read_options.h"
#include "runtime/formats/file_writer.h"
#include "runtime/join/join.h"
#include "runtime/shuffle/splitters.h"
#include "runtime/storage/input_files.h"
#include "runtime/watch/statistics.h"

namespace millrace::rt {

enum class Work : std::uint8_t {
  /// Takes a share of a feed's rows through the stage.
  Feed,
  /// Deals records into the ranges of a shuffle.
  Deal,
  /// These two are steps of a sorted join.
  MarkRight,
  Pair,
  Sample,
  /// Makes files of an output's rows.
  Write,
  /// Each gives a Bloom filter's blocks: for some hashes, and for several such filters together.
  AddHashes,
  MergeFilters,
};

struct FilesOrder {
  WriteOptions options;
  std::vector<Shape> columns;
  std::string scratch;
  /// Whether rows of another part start another file.
  bool hasParts = false;
  /// For a file that is added to: what comes first.
  std::optional<Listing> old;
};

struct RoundOrder {
  Work work = Work::Feed;
  /// Among Program::stages.
  std::size_t stage = 0;
  bool keepsStatistics = false;
  /// A task whose rows take no more than this puts them in its report. The same goes for what it prints and rejects.
  std::size_t carriedBytes = 0;
  /// Whether what comes out is records of the job's own, to be counted and sampled.
  bool givesRecords = true;

  // For Feed, as in StagePart.
  std::size_t feed = 0;
  bool marksLeft = false;
  std::optional<std::size_t> shuffledBytes;
  /// The joins whose right sides come with the order.
  std::vector<std::int64_t> sides;
  /// Every `read`, and whether it skips bad rows.
  std::vector<std::pair<std::int64_t, bool>> reads;
  ReadOptions read;
  /// All of the feed's, since how a Parquet file is read may depend on the others.
  std::vector<Listing> listings;
  Shape guessedRow;
  std::int64_t topCount = 0;
  RowStyle style;

  /// If set, rows that are not carried go to files.
  std::optional<FilesOrder> files;
  std::vector<Splitter> splitters;
  JoinKind joinKind = JoinKind::Inner;
  bool isLeftWhole = true;
  double sampledFraction = 0;
  std::int64_t sampleSeed = 0;
  std::size_t filterBlocks = 0;
};

struct TaskOrder {
  /// Tasks with later rows have greater ones.
  std::int64_t number = 0;
  /// Among the round's listings.
  std::vector<std::size_t> files;
  std::optional<FileSpan> span;
  ItemsView items{};
  std::int64_t firstRow = 0;
  std::optional<std::int64_t> rowsLeft;
  /// For Write: it passes over the rows of other parts.
  std::int64_t firstPart = 0;
  std::int64_t lastPart = std::numeric_limits<std::int64_t>::max();
};

/// A JobError, which is a Contradiction if it has a value.
struct Failure {
  std::string message;
  std::string site;
  std::string context;
  std::optional<std::string> column;
  std::optional<std::string> value;
};

/// The frames of one kind that a task gave.
struct Yield {
  std::uint64_t bytes = 0;
  /// All of them, or none.
  std::vector<Piece> carried;
  std::int64_t firstPart = 0;
  std::int64_t lastPart = 0;
};

/// Row by row, these are what BadRows frames hold.
struct SkippedRow {
  /// The `read` of a row that a mapper rejected.
  std::optional<std::int64_t> rejectedFrom;
  BadRow row;
};

struct Report {
  struct File {
    std::string path;
    std::int64_t part = 0;
  };

  std::optional<Failure> failure;
  Yield rows;
  Yield printed;
  Yield skipped;
  std::int64_t recordCount = 0;
  /// From evenly spread bytes of its records.
  std::vector<std::string> keys;
  std::vector<File> files;
  /// With `partition_by`, the values of each of its own part numbers.
  std::vector<std::vector<std::optional<std::string>>> partitions;
  std::optional<FileSpan> span;
  /// Under a limit.
  std::int64_t rowCount = 0;
  std::vector<Counters::Counter> counters;
  std::vector<std::string> notes;
  TaskStatistics statistics;
};

}  // namespace millrace::rt
