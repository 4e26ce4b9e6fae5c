#pragma once

// Runs a job whose column types were guessed, so that it can start over if a row contradicts them.
//
// Files are staged anyway, so all that it takes is to hold back what is printed until the last such scan has ended.

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "runtime/abi/values.h"
#include "runtime/columns/reading.h"
#include "runtime/exec/column_survey.h"

namespace millrace::rt {

struct Contradiction;

/// The job has left no trace, and should be compiled again once a table's guess has been widened by this one.
struct StartOver {
  std::int64_t table;
  Guess guess;
};

struct Guessing {
  /// False in a built executable.
  bool hasCompiler = false;
  std::int64_t scansLeft = std::numeric_limits<std::int64_t>::max();

  /// Those that may yet turn out wrong, and of them those that have been scanned.
  std::set<std::int64_t> doubtful;
  std::set<std::int64_t> scanned;
  /// The one that is being scanned.
  std::int64_t table = 0;
};

/// Otherwise they are too much for the one machine that submits a job, and a guess widens by a value at a time.
[[nodiscard]] bool canSurveyForCluster(const InputFiles& files);

/// Follows rt_declare_read(). `row` is the packed Shape that was guessed.
MR_EXPORT void rt_declare_guess(Task& task, std::int64_t table, Str row, bool isFinal);
/// Comes before anything is printed, if a guess may turn out wrong.
MR_EXPORT void rt_hold_output(Task& task);
/// At most so many more scans of guessed tables will start.
MR_EXPORT void rt_expect_guessed_scans(Task& task, std::int64_t count);

/// Before a scan of files, guessed or not.
void startScan(Job& job, std::int64_t table, Reading& reading);
/// Between stages: lets out what was held, unless the job still may and can start over.
void releaseIfSettled(Job& job);
/// Throws JobError, with the `columns=` to write, if the job cannot start over.
[[nodiscard]] StartOver reconsider(Job& job, const Contradiction& contradiction);
/// After any other error, which a wrong guess may have caused. Nothing if the error stands.
[[nodiscard]] std::optional<StartOver> reconsider(Job& job);

}  // namespace millrace::rt
