// Finds the columns of files in the files themselves. A malformed row ends the search, and is left to the job.
#pragma once

#include <memory>
#include <string>

#include "runtime/columns/column_guess.h"
#include "runtime/columns/read_options.h"
#include "runtime/exec/notes.h"
#include "runtime/storage/input_files.h"

namespace millrace::rt {

struct Guess {
  ColumnGuess row;
  /// There is nothing more to learn from the input: it was read to its end, or it is a pipe, which comes only once.
  bool isFinal = false;
  /// Whether later records could bring more columns.
  bool isOpenEnded = false;
  /// It adds one value to an earlier guess, and is no survey.
  bool isOfOneValue = false;
  /// What was wrong with the row that ended the search, if one did.
  std::string fault;

  /// Takes in what a survey has found, and becomes final unless that is one value. False if the row keeps its type.
  bool widen(const Guess& surveyed);
};

/// From the first rows: some 128 KiB of a file, and up to 4 MiB of a pipe, since a wrong guess there stops the job.
/// It waits for a pipe that pauses. Throws JobError if it finds no column, and as guessStart() does.
[[nodiscard]] Guess sampleColumns(const std::shared_ptr<InputFiles>& files, const ReadOptions& options);

/// From all the rows, in parallel. Whatever the number of threads, the same values are named as witnesses.
[[nodiscard]] Guess surveyColumns(const std::shared_ptr<InputFiles>& files, const ReadOptions& options,
                                  Notes* notes = nullptr);

/// Either of those; nothing if the files hold no column.
[[nodiscard]] std::optional<Guess> guessIfAnyRows(const std::shared_ptr<InputFiles>& files, const ReadOptions& options,
                                                  bool isWhole);

}  // namespace millrace::rt
