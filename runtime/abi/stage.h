// A stage as generated code describes it to the runtime. Every member is one word.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/abi/source.h"
#include "runtime/abi/values.h"

namespace millrace::rt {

struct Dict;
struct FoldType;
struct List;

struct Column {
  /// A packed Shape, with the column's name.
  const char* shape;
  std::int64_t isUsed;
  /// If it stands for columns that are found in the data: the variable that holds the set of their names.
  Dict* const* openNames;
};

/// What is known of a column's values in a part of a source that has not been read.
enum class Knowledge : std::int64_t { Nothing, Range, Value };

/// One way for rows to enter a stage, and the loop that takes them on to its destination.
struct Feed {
  enum class From : std::int64_t {
    /// The files declared under `id`, as FileViews.
    Files,
    /// An ItemsView of `items`.
    Items,
    /// The records that an earlier stage left under `id`, as SortedViews of whole groups.
    Groups,
    /// The same for one group, which has a view even if it has no rows.
    Total,
    /// The same without groups.
    Sorted,
    /// The rows kept under `id`, as a RecordsView.
    Kept,
    /// A join, whose right side was left under `id`, and whose left side is the feeds from `firstFeed` up to this one.
    /// Its JoinedViews hold the pairs that those feeds' loops do not find themselves in a hash table.
    Join,
  };

  From from;
  std::int64_t id;
  const Column* columns;
  std::int64_t columnCount;
  /// Whether the loop can parse a FileView's fields. It can always take cells.
  std::int64_t takesFields;
  /// Whether rows could come in any order.
  std::int64_t ignoresOrder;
  /// If set, 0 where the stage's filters would keep no row. It is given two rows of cells, with each column's least
  /// and greatest value, and how far those hold.
  std::int64_t (*mayMatch)(Task&, const FileView& bounds, const Knowledge* knowledge);
  /// If set, adds to the task's conditions.
  void (*giveConditions)(Task&);
  List* const* items;
  /// How many of a key's bytes are its group's.
  std::int64_t (*groupKeySize)(const char* key);
  /// If set, words the task's row or group for an error, in place of the morsel.
  Str (*describe)(Task&, const void* view);
  /// For groups: whether the compiler wrote the reducer, so that its lists and sets are not the script's own.
  std::int64_t isBuiltIn;
  /// A JoinKind.
  std::int64_t joinKind;
  std::int64_t firstFeed;
  void (*run)(Task&, const void* view);

  /// The start of what `describe` gives, fit to print.
  [[nodiscard]] std::string wordsFor(Task& task, const void* view, std::size_t mostBytes) const {
    const Str text = describe(task, view);
    std::string words = printable(text.view().substr(0, mostBytes));
    rt_str_release(task, text);
    return words;
  }
};

struct Stage {
  enum class To : std::int64_t {
    /// Rows for the output that was declared last, in the RowForm that it asks for.
    Output,
    /// Records for the one stage that takes them.
    Shuffle,
    /// The same, but only the least few.
    Top,
    /// The right records of a join.
    Side,
    /// Records that stay.
    Kept,
  };

  /// In the order of their rows.
  const Feed* feeds;
  std::int64_t feedCount;
  To to;
  /// Any limit or sample that was declared under it applies.
  std::int64_t destinationId;
  /// For Top: whose limit says how few.
  std::int64_t limitId;
  /// Set if rows go into the task's fold table, which then writes the records.
  const FoldType* fold;
  const Column* outputColumns;
  std::int64_t outputColumnCount;
  /// For people: a line for each step.
  const char* steps;
};

}  // namespace millrace::rt
