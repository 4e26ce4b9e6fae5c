// What lasts from one entry at the prompt to the next.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "runtime/abi/counters.h"
#include "runtime/abi/source.h"
#include "runtime/abi/task.h"
#include "runtime/columns/read_options.h"
#include "runtime/exec/sample.h"
#include "runtime/storage/input_files.h"

namespace millrace::rt {

/// What a job knows of its tables, by the ids that the compiler gave them. It is cheap to copy.
struct Tables {
  struct Files {
    std::shared_ptr<InputFiles> list;
    ReadOptions options;
    /// If its columns were guessed, what it was compiled for.
    Shape guessedRow;
    /// At the prompt: tables with lesser ids were made before the files last changed.
    std::int64_t changedBeforeId = 0;
    /// At the prompt: the last of its unreadable rows that an entry has put in the rejects.
    std::optional<BadRow::Order> lastRejected;
  };

  std::map<std::int64_t, Files> files;
  std::map<std::int64_t, std::vector<Piece>> kept;
  std::map<std::int64_t, std::int64_t> limits;
  std::map<std::int64_t, Sample> samples;
  Counters counters;
};

/// Each entry is a job that works on copies of these, and stores them back only if it succeeds.
struct Session {
  /// Its heap holds the values.
  Task task;
  /// The global variables, laid out as generated code has them.
  std::map<std::int64_t, std::vector<std::int64_t>> slots;
  Tables tables;

  /// Of the entry that is running: the least id that its own tables have, and the oldest table that it uses which holds
  /// what was found in rows when it was made, such as open columns.
  std::int64_t firstNewId = 0;
  std::int64_t oldestSurveyId = 0;
};

/// Before a scan. A `read` of an earlier entry finds its files again, and adds to its rejects. Throws JobError.
void resumeRead(Job& job, std::int64_t table);
/// After an entry has succeeded.
void keepTables(const Job& job);

/// At the prompt: where the global variable with this number is kept.
MR_EXPORT void* rt_slot(Task& task, std::int64_t number, std::int64_t size);
/// At the prompt, after an entry's last statement: puts its outputs in place, or throws.
MR_EXPORT void rt_commit_entry(Task& task);

}  // namespace millrace::rt
