#pragma once

// A stage as generated code describes it to the runtime. Every member is one word.

#include <cstdint>

#include "runtime/abi/values.h"

namespace millrace::rt {

struct FoldType;

struct Column {
  const char* name;
  /// As the script spells it.
  const char* type;
  std::int64_t isUsed;
};

struct Stage {
  enum class From : std::int64_t {
    /// The files declared under `sourceId`, as a FieldsView.
    Csv,
    Lines,
    /// An ItemsView.
    Items,
    /// The records that an earlier stage left under `sourceId`, as a SortedView.
    Shuffle,
    /// Those that it kept, as a RecordsView.
    Kept,
  };
  enum class To : std::int64_t {
    /// Rows of text for the output that was declared last.
    Output,
    /// Records under `destinationId`.
    Shuffle,
    Kept,
  };

  From from;
  std::int64_t sourceId;
  const Column* sourceColumns;
  std::int64_t sourceColumnCount;
  /// After a shuffle: how many of a key's bytes are its group's, and that group's key as text.
  std::int64_t (*groupKeySize)(const char* key);
  Str (*describeKey)(Task&, const char* key);

  /// Takes a view's rows through the stage.
  void (*run)(Task&, const void* view);

  To to;
  std::int64_t destinationId;
  /// Set if rows go into the task's fold table, which then writes the records.
  const FoldType* fold;
  const Column* outputColumns;
  std::int64_t outputColumnCount;
};

}  // namespace millrace::rt
