#pragma once

// What a script asks of its tables, as the checker found it. Steps hold their logic as functions of the typed tree.

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "compiler/tree/tree.h"
#include "runtime/abi/carried_plugin.h"
#include "runtime/abi/task.h"
#include "runtime/join/join.h"

namespace millrace::plan {

/// Files that were listed when the step was written, and that the runtime keeps under the table's id.
struct ReadFiles {
  tree::Options options;
  /// The expression for the source, as written.
  std::string source;
  /// The columns were found in the data, so a value that contradicts them is no fault of the file.
  bool isGuessed = false;
  /// They are the old rows of a `write` with a `mode=`.
  bool isOfOutput = false;

  // Code is generated for whatever files it may meet, unless its options show that it cannot.
  /// Generated code may be given delimited fields to parse.
  bool takesFields = true;
  /// A file's path or statistics may show that a filter keeps none of its rows.
  bool mayHaveBounds = true;
  std::set<rt::Plugin> plugins{rt::Plugin::Parquet, rt::Plugin::Mongodb};
};

/// The items of a list in a global.
struct ListRows {
  tree::Variable* list;
};

/// The rows that a `var` table had when the step was written, which the runtime keeps under the table's id.
struct Stored {};

/// A mapper `(row)`. `filter`, `select` and the like are mappers that the checker wrote, and those that are only a part
/// of a step have no name.
struct Map {
  tree::Function* mapper;
  /// It emits exactly one row for each.
  bool isOneToOne = false;
  /// For a `filter`.
  tree::Node* condition = nullptr;
};

/// Keeps the rows that `test(row)` is true of. Right after a file, it runs before the other fields are parsed.
struct Sieve {
  tree::Function* test;
};

struct SortColumn {
  std::size_t column;
  bool descending = false;
};

struct Combiner {
  tree::Function* block;
  /// Where the step names it.
  Span use;
  /// For one marked `@associative`: `(key, rows)`, which stops the job if the combiner changes that group's answer.
  tree::Function* trial = nullptr;
  /// For a roll-up: `bool` constants that the proof sets. One says that it holds, and others that a column is a sum.
  tree::Node* isProved = nullptr;
  std::map<std::size_t, tree::Node*> areSums;
  bool isOfRollUp = false;
};

/// A reducer `(key, rows)`.
struct Reduce {
  tree::Function* reducer;
  std::vector<std::size_t> group;
  std::vector<SortColumn> sort;
  std::optional<Combiner> combiner;
  /// It has one group, even where there are no rows.
  bool isTotal = false;
  /// The checker wrote the reducer.
  bool isBuiltIn = false;
};

struct Sort {
  std::vector<SortColumn> by;
};

/// Rows that are computed once and kept, after which each has a number.
struct Keep {
  /// A limit or a sample is told to the runtime under the table's id.
  enum class Rows : std::uint8_t { All, First, Sample };
  Rows rows;
};

/// The rows of the input, and then those of the other table, which are of the same type.
struct Union {};

/// The last column of either input is the key, of which null matches nothing. A row has the columns of the input and
/// then, unless the kind is Semi or Anti, those of the other table; they are optional if their side can be missing.
struct Join {
  rt::JoinKind kind;
  /// The columns that the mapper before it makes the key of; none if any had to be converted.
  std::vector<std::size_t> keyColumns;

  [[nodiscard]] bool keepsAllLeft() const { return kind == rt::JoinKind::Left || kind == rt::JoinKind::Outer; }
  [[nodiscard]] bool keepsAllRight() const { return rt::keepsUnmatchedRight(kind); }
  [[nodiscard]] bool onlyFilters() const { return kind == rt::JoinKind::Semi || kind == rt::JoinKind::Anti; }
};

struct Table {
  /// Higher than its inputs' ids. Sinks and `var` tables are numbered along with tables.
  std::int64_t id;
  std::variant<ReadFiles, ListRows, Stored, Map, Sieve, Reduce, Sort, Keep, Union, Join> step;
  Table* input;
  Type row;
  Span span;
  /// How many of the script's loops are around it.
  int loopDepth;
  Table* other = nullptr;
  /// After `reshuffle`: the global with the number of partitions.
  tree::Variable* partCount = nullptr;
};

/// A run of columns that are found in the data. In a row it is one field, whose name types::isOpen: a list of
/// (number of the column, value) in ascending order, without the nulls.
struct OpenColumns {
  /// Globals, which are set when the step is written: a set of the names in order, and what stands in for null, if
  /// anything does.
  tree::Variable* names;
  tree::Variable* fill;
  /// Of the values.
  Type type;

  [[nodiscard]] Type columnType() const { return fill == nullptr ? types::optional(type) : type; }
};

struct Sink {
  enum class Kind : std::uint8_t {
    /// Where the rows go is told to the runtime just before these run, and for Show a limit under the sink's id.
    Write,
    Show,
    /// The runtime keeps the rows under the sink's id.
    Store,
  };

  std::int64_t id;
  Kind kind;
  Table* input;
  Span span;
  int loopDepth;
  /// For Write. It has a "path", unless the table is one that is kept beside a roll-up.
  tree::Options options;
  /// The table as it was given to `write`, with any `partition_by` columns.
  Type written = nullptr;
  /// Those that its output may ask for: one, or all three, where JsonLines stands for both forms of JSON.
  std::set<rt::RowForm> forms{rt::RowForm::Delimited};
  std::set<rt::Plugin> plugins;
  /// By the number of their field.
  std::map<std::size_t, OpenColumns> open;
};

struct Plan {
  std::deque<Table> tables;
  std::deque<Sink> sinks;
  /// By the name of their field.
  std::map<std::string, OpenColumns> open;
  std::int64_t idCount = 0;
};

}  // namespace millrace::plan
