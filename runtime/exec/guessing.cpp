#include "runtime/exec/guessing.h"

#include <algorithm>
#include <ranges>

#include "runtime/columns/guessed_fields.h"
#include "runtime/columns/json_guess.h"
#include "runtime/exec/job.h"
#include "runtime/formats/first_values.h"

namespace millrace::rt {
namespace {

bool canStartOver(const Job& job) {
  return job.console.isHolding() && job.pipes.canReplay() && !job.staging.writesThrough();
}

void takeIn(ColumnGuess& row, const Contradiction& contradiction, const Spellings& spellings) {
  TextArena padded;
  const Str value = borrowed(padded.copy(contradiction.value));
  const auto place = [&] { return contradiction.context(); };
  if (!contradiction.column) {
    json::guessFromRecord(value, row, spellings, place);
  } else if (row.find(*contradiction.column) != nullptr) {
    row.field(*contradiction.column).narrow(value, spellings, place);
  }
}

bool canSurvey(const Job& job, const Job::Files& read) {
  return job.options.distributor == nullptr || canSurveyForCluster(*read.list);
}

bool isOfEarlierEntry(const Job& job) { return job.session != nullptr && job.guessing.table < job.session->firstNewId; }

std::string whyNotStartOver(const Job& job) {
  if (isOfEarlierEntry(job)) return "the table has the types that were guessed from its first rows when it was entered";
  if (!job.guessing.hasCompiler) return "a built executable keeps the types that it was built with";
  if (job.staging.writesThrough()) return "the job cannot start over, since it has written to a pipe or a device";
  if (job.files.at(job.guessing.table).list->hasPipes() || !job.pipes.canReplay())
    return "the job cannot start over, since it has read from a pipe";
  return "two files give the column different types, or one has changed since they were guessed; a `string` holds any "
         "value";
}

}  // namespace

bool canSurveyForCluster(const InputFiles& files) {
  constexpr std::uint64_t kMostBytes = std::uint64_t{64} << 20;
  return files.totalBytes().value_or(0) <= numberInEnvironment("MILLRACE_SURVEY_BYTES").value_or(kMostBytes);
}

void rt_declare_guess(Task& task, std::int64_t table, Str row, bool isFinal) {
  task.job->files.at(table).options.spellings.isGuessed = true;
  task.job->files.at(table).guessedRow = unpackShape(row.data);
  if (!isFinal) task.job->guessing.doubtful.insert(table);
}

void rt_hold_output(Task& task) {
  if (task.job->guessing.hasCompiler) task.job->console.hold(task.job->pipes.tempDir());
}

void rt_expect_guessed_scans(Task& task, std::int64_t count) {
  task.job->guessing.scansLeft = count;
  releaseIfSettled(*task.job);
}

void startScan(Job& job, std::int64_t table, Reading& reading) {
  if (!reading.isGuessed()) return;
  Guessing& guessing = job.guessing;
  --guessing.scansLeft;
  guessing.table = table;
  if (guessing.doubtful.contains(table)) guessing.scanned.insert(table);
  // The compiler has read all of a file that has an empty column, and holds the output if the job may rewrite it.
  const bool mayHaveMissedRows = !guessing.hasCompiler || reading.files->hasPipes() || job.console.isHolding();
  for (auto [guessed, column] : std::views::zip(job.files.at(table).guessedRow.parts, reading.columns)) {
    if (std::ranges::contains(reading.options.jsonText, guessed.name)) continue;
    column.shape = guessed;
    if (!column.isUsed) continue;
    job.notes.addForGuess(guessed);
    if (!mayHaveMissedRows || guessed.text != Shape::Text::Unseen) continue;
    if (!reading.firstValues) reading.firstValues = std::make_shared<FirstValues>();
    reading.firstValues->await(guessed.name);
  }
}

void releaseIfSettled(Job& job) {
  if (job.guessing.scansLeft <= 0 || !canStartOver(job)) job.console.release();
}

StartOver reconsider(Job& job, const Contradiction& contradiction) {
  const Job::Files& read = job.files.at(job.guessing.table);
  Guess guess{.row = ColumnGuess(read.guessedRow)};
  if (job.pipes.canReplay() && canSurvey(job, read)) {
    // All of the input, so that one start more, or one change to the script, is enough.
    Guess surveyed = surveyColumns(read.list, read.options);
    if (guess.widen(surveyed) && canStartOver(job) && !isOfEarlierEntry(job))
      return {.table = job.guessing.table, .guess = std::move(surveyed)};
  } else {
    Guess wider{.row = ColumnGuess(read.guessedRow), .isOpenEnded = !contradiction.column, .isOfOneValue = true};
    takeIn(wider.row, contradiction, read.options.spellings);
    if (guess.widen(wider) && canStartOver(job) && !isOfEarlierEntry(job))
      return {.table = job.guessing.table, .guess = std::move(wider)};
  }
  JobError error(std::string(contradiction.what()) + "\nnote: " + whyNotStartOver(job) +
                 "\nhelp: give `read` the types: " + spellColumns(read.options.apply(guess.row.rowShape())));
  error.setContext(contradiction.context());
  throw JobError(error);
}

std::optional<StartOver> reconsider(Job& job) {
  for (const std::int64_t table : job.guessing.scanned) {
    if (!canStartOver(job)) break;
    const Job::Files& read = job.files.at(table);
    if (!canSurvey(job, read)) continue;
    Guess guess{.row = ColumnGuess(read.guessedRow)};
    try {
      Guess surveyed = surveyColumns(read.list, read.options);
      if (guess.widen(surveyed)) return StartOver{.table = table, .guess = std::move(surveyed)};
    } catch (const JobError&) {
      // The input has gone, and the first error is the one to report.
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace millrace::rt
