#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "runtime/exec/bad_rows.h"
#include "runtime/exec/command_line.h"
#include "runtime/exec/console.h"
#include "runtime/exec/destination.h"
#include "runtime/exec/distributor.h"
#include "runtime/exec/foreign.h"
#include "runtime/exec/notes.h"
#include "runtime/exec/run_job.h"
#include "runtime/exec/sample.h"
#include "runtime/exec/session.h"
#include "runtime/exec/updates.h"
#include "runtime/exec/watcher.h"
#include "runtime/spill/spilling_shuffle.h"
#include "runtime/storage/input_files.h"

namespace millrace::rt {

/// All that one run of a script holds between its stages. Only top-level code touches it.
struct Job : Tables {
  Job(const Program& script, JobOptions asked, Pipes& allPipes, Tables earlier = {})
      : Tables(std::move(earlier)),
        program(script),
        options(std::move(asked)),
        watcher(program, options),
        libraries(options.libraries),
        pipes(allPipes),
        console(staging.create("-"), program.mayWriteFiles != 0) {}

  struct Write {
    /// Later writes have greater ones.
    std::int64_t number = 0;
    Shape row;
    WriteOptions options;
  };

  /// Only between stages.
  void pageOutKept() {
    for (auto& [table, pieces] : kept) {
      if (!lent.contains(table)) pager.pageOut(pieces);
    }
  }

  const Program& program;
  JobOptions options;
  Watcher watcher;
  Libraries libraries;
  Pipes& pipes;
  Staging staging;
  Updates updates{staging, pipes.tempDir(), options.quiet};
  Console console;
  Guessing guessing;
  GivenValues given;
  /// The last to each plainPath().
  std::map<std::string, Write> writes;
  std::int64_t writeCount = 0;
  Pager pager{pipes.tempDir()};
  std::map<std::int64_t, SpillingShuffle> shuffled;
  std::map<std::int64_t, std::vector<Piece>> sides;
  /// The kept tables that values point into, so that their rows cannot move.
  std::set<std::int64_t> lent;
  Notes notes;
  BadRows badRows{staging, pager, pipes.tempDir()};
  /// For the next stage that writes.
  std::unique_ptr<Destination> destination;
  std::exception_ptr stageError;
  /// Null unless it is an entry at the prompt.
  Session* session = nullptr;
  /// The `read`s of earlier entries that it has used.
  std::set<std::int64_t> resumed;
};

}  // namespace millrace::rt
