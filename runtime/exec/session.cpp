#include "runtime/exec/session.h"

#include "runtime/exec/job.h"

namespace millrace::rt {

void resumeRead(Job& job, std::int64_t table) {
  const Session* session = job.session;
  if (session == nullptr || table >= session->firstNewId || !job.resumed.insert(table).second) return;
  Tables::Files& files = job.files.at(table);
  if (!files.list->hasPipes()) {
    // As in a script, a table does not see what is written after it.
    Staging nothingWritten;
    auto now = std::make_shared<InputFiles>(files.options.source,
                                            InputOptions{.missingOk = files.options.missingOk, .readRepeatedly = true},
                                            nothingWritten, job.pipes);
    if (now->version() != files.list->version()) {
      files.changedBeforeId = session->firstNewId;
      files.lastRejected.reset();
    }
    files.list = std::move(now);
  }
  if (session->oldestSurveyId < files.changedBeforeId) {
    throw JobError(printable(files.options.source.front()) +
                   " has changed since this table's open columns or Bloom filter were found"
                   "\nhelp: enter the step that made them again");
  }
  if (files.options.skipsBadRows) job.badRows.resume(table, files.options.rejects, *files.list, files.lastRejected);
}

void keepTables(const Job& job) {
  Tables& kept = job.session->tables = static_cast<const Tables&>(job);
  for (auto& [table, files] : kept.files)
    files.lastRejected = std::max(files.lastRejected, job.badRows.lastUnreadable(table));
}

void* rt_slot(Task& task, std::int64_t number, std::int64_t size) {
  std::vector<std::int64_t>& slot = task.job->session->slots[number];
  slot.resize((size / sizeof(std::int64_t)) + 1);
  return slot.data();
}

}  // namespace millrace::rt
