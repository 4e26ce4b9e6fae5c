// A job from its command line to its exit status.

#include "runtime/exec/job.h"

#include <format>
#include <functional>

#include "runtime/abi/exit_status.h"
#include "runtime/columns/guessed_fields.h"
#include "runtime/exec/control.h"
#include "runtime/exec/interruption.h"
#include "runtime/exec/stage_runner.h"

namespace millrace::rt {
namespace {

void report(const JobError& error) {
  const std::string_view message = error.what();
  const std::size_t firstLine = std::min(message.find('\n'), message.size());
  std::string text = "error: " + std::string(message.substr(0, firstLine)) + "\n" + error.site();
  if (!error.context().empty()) text += "  at " + error.context() + "\n";
  if (firstLine < message.size()) text += std::string(message.substr(firstLine + 1)) + "\n";
  printToStandardError(withoutPasswords(text));
}

std::string spellCounters(const Counters& counters) {
  std::string text;
  for (const auto& [name, total] : counters.all()) text += std::format("{}: {}\n", printable(name), total);
  return text;
}

std::optional<StartOver> runMain(const Program& program, Job& job) {
  Task own;
  Task& task = job.session != nullptr ? job.session->task : own;
  task.job = &job;
  task.callDepth = 0;
  guardStack(task);
  try {
    const LastResort makeRoom([&] { job.pageOutKept(); });
    program.main(task);
  } catch (const std::bad_alloc&) {
    throw outOfMemory(task.allocating);
  } catch (const Contradiction& contradiction) {
    return reconsider(job, contradiction);
  } catch (const JobError&) {
    if (std::optional<StartOver> again = reconsider(job)) return again;
    throw;
  }
  return std::nullopt;
}

void commit(Job& job) {
  job.console.release();
  job.console.flush();
  job.badRows.write();
  job.updates.commit();
}

/// Nothing that goes wrong here may hide why the job failed, or make one that succeeded seem to have failed.
void sumUp(Job& job, bool hasFailed) {
  if (!job.options.quiet) printToStandardError(job.notes.spell() + (hasFailed ? "" : job.badRows.spell()));
  try {
    printToStandardError(job.watcher.finish(job.counters, hasFailed));
  } catch (const JobError& error) {
    printToStandardError(std::string("warning: ") + error.what() + "\n");
  }
  const std::string counters = spellCounters(job.counters);
  const bool areNews = job.session == nullptr || counters != spellCounters(job.session->tables.counters);
  if (!hasFailed && areNews && (!job.options.quiet || job.options.stats)) printToStandardError(counters);
}

std::expected<int, StartOver> runToEnd(const Program& program, Job& job) {
  try {
    if (std::optional<StartOver> again = runMain(program, job)) return std::unexpected(std::move(*again));
  } catch (const OutputClosed&) {
    sumUp(job, /*hasFailed=*/false);
    throw;
  } catch (const std::exception&) {
    // What was printed before the error still counts, but a closed pipe must not hide the error.
    job.console.flushQuietly();
    sumUp(job, /*hasFailed=*/true);
    throw;
  }
  if (job.session == nullptr) commit(job);
  sumUp(job, /*hasFailed=*/false);
  if (job.session != nullptr) keepTables(job);
  return 0;
}

std::expected<int, StartOver> start(const Program& program, const JobOptions& options, Pipes& pipes, bool hasCompiler,
                                    Session* session) {
  pipes.startOver(/*isPeeking=*/false);
  try {
    std::expected<int, StartOver> outcome;
    runAsJob(options, [&] {
      Job job(program, options, pipes, session == nullptr ? Tables() : session->tables);
      job.guessing.hasCompiler = hasCompiler;
      job.session = session;
      outcome = runToEnd(program, job);
    });
    return outcome;
  } catch (const OutputClosed&) {
    // An entry has not stored its variables.
    if (session != nullptr) throw;
    return 0;
  } catch (const Interrupted&) {
    throw;
  } catch (const LinkError& error) {
    report(error);
    return kWrongInput;
  } catch (const JobError& error) {
    report(error);
  } catch (const std::bad_alloc&) {
    report(outOfMemory());
  } catch (const std::exception& error) {
    report(JobError(printable(error.what())));
  }
  return kFailedJob;
}

}  // namespace

void rt_commit_entry(Task& task) {
  rt_poll_interruption();
  commit(*task.job);
}

int runBuiltJob(const Program& program, const JobOptions& options) {
  Pipes pipes(options.tempDir);
  return start(program, options, pipes, /*hasCompiler=*/false, nullptr).value();
}

std::expected<int, StartOver> runJob(const Program& program, const JobOptions& options, Pipes& pipes,
                                     Session* session) {
  return start(program, options, pipes, /*hasCompiler=*/true, session);
}

GivenValues evaluate(const Program& program, JobOptions options) {
  options.libraries.clear();
  options.report.clear();
  options.quiet = true;
  Pipes pipes(options.tempDir);
  Job job(program, std::move(options), pipes);
  job.console.hold(pipes.tempDir());
  runMain(program, job);
  return std::move(job.given);
}

}  // namespace millrace::rt
