#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include <set>
#include "runtime/exec/bad_rows.h"
#include "runtime/exec/command_line.h"
#include "runtime/exec/console.h"
#include "runtime/exec/destination.h"
#include "runtime/exec/foreign.h"
#include "runtime/exec/notes.h"
#include "runtime/exec/run_job.h"
#include "runtime/exec/sample.h"
#include "runtime/exec/updates.h"
#include "runtime/spill/spilling_shuffle.h"
#include "runtime/storage/input_files.h"

namespace millrace::rt {

/// All that one run of a script holds between its stages. Only top-level code touches it.
/// Tables are known by the ids that the compiler gave them.
struct Job {
  Job(const Program& program, JobOptions asked, Pipes& allPipes)
      : options(std::move(asked)),
        libraries(options.libraries),
        pipes(allPipes),
        console(staging.create("-"), program.mayWriteFiles != 0) {}

  struct Files {
    std::shared_ptr<InputFiles> list;
    ReadOptions options;
  };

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

  JobOptions options;
  Libraries libraries;
  Pipes& pipes;
  Staging staging;
  Updates updates{staging, pipes.tempDir(), options.quiet};
  Console console;
  Guessing guessing;
  GivenValues given;
  std::map<std::int64_t, Files> files;
  /// The last to each plainPath().
  std::map<std::string, Write> writes;
  std::int64_t writeCount = 0;
  Pager pager{pipes.tempDir()};
  std::map<std::int64_t, SpillingShuffle> shuffled;
  std::map<std::int64_t, std::vector<Piece>> sides;
  std::map<std::int64_t, std::vector<Piece>> kept;
  /// The kept tables that values point into, so that their rows cannot move.
  std::set<std::int64_t> lent;
  std::map<std::int64_t, std::int64_t> limits;
  std::map<std::int64_t, Sample> samples;
  Counters counters;
  Notes notes;
  BadRows badRows{staging, pager, pipes.tempDir()};
  /// For the next stage that writes.
  std::unique_ptr<Destination> destination;
};

}  // namespace millrace::rt
