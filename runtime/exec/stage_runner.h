#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/abi/source.h"
#include "runtime/abi/task.h"

namespace millrace::rt {

class Pager;

/// One Task for each thread of the current TBB arena.
using Workers = std::vector<std::unique_ptr<Task>>;
[[nodiscard]] Workers makeWorkers();
/// The same, where a morsel's output is paged if it outgrows memory.
[[nodiscard]] Workers makeWorkers(Pager& pager);

/// What one morsel gave.
struct MorselOutput {
  std::vector<Piece> pieces;
  std::string printed;
  Counters counters;
  /// In input order.
  std::vector<BadRow> unreadable;
  /// Each with its Rejection::table.
  std::vector<std::pair<std::int64_t, BadRow>> rejected;
};

/// Thrown by generated code that finds its task cancelled.
struct Cancelled : std::exception {};

/// Thrown by generated code that has given all the rows that its task may.
struct EnoughRows : std::exception {};

/// How far a stage has got. It carries over from each of its sources to the next.
struct Progress {
  std::int64_t morsels = 0;
  /// If set, there is one worker, and positions count on from this, so that they do not depend on where morsels end.
  std::optional<std::int64_t> position;
  /// For a stage with a limit, whose generated code counts its rows.
  std::optional<std::int64_t> rowsLeft;
  /// It needs no more input, and later rows' errors don't count.
  bool isDone = false;
};

struct StageWork {
  /// In parallel: takes a view's rows through the stage, into the task's output or fold table.
  std::function<void(Task&, const void* view)> run;
  /// If set, runs on the same task after each morsel, even one that failed.
  std::function<void(Task&)> afterMorsel;
  /// One at a time, in input order. False stops the stage early.
  std::function<bool(MorselOutput&&)> deliver;
  /// If set, words where an error happened in place of the morsel: a group is known by its key.
  std::function<std::string(Task&, const void* view)> describe;
};

/// Runs every morsel of `source`. Of several errors, throws the first in input order.
/// Under a limit, nothing that happens after the last row wanted is delivered.
void runStage(Source& source, Workers& workers, const StageWork& work, Progress& progress);

inline void runStage(Source& source, Workers& workers, const StageWork& work) {
  Progress progress;
  runStage(source, workers, work, progress);
}

}  // namespace millrace::rt
