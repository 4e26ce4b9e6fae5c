// A job from its command line to its exit status.

#include "runtime/exec/job.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <format>
#include <functional>

#include <limits>
#include "runtime/abi/tuning.h"
#include "runtime/columns/guessed_fields.h"
#include "runtime/exec/stage_runner.h"
#include "runtime/memory/large_stack.h"
#include "runtime/spill/budget.h"

namespace millrace::rt {
namespace {

void handleSignals() {
  const auto stop = [](int signal) {
    abandonStagedFiles();
    const std::string_view message = Staging::hasBegunToCommit()
                                         ? "error: interrupted at the end; some or all outputs are new\n"
                                         : "error: interrupted; no file or collection has changed\n";
    std::ignore = write(STDERR_FILENO, message.data(), message.size());
    _exit(128 + signal);
  };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // One that the caller ignores, as `nohup` does, stays ignored.
    if (std::signal(signal, stop) == SIG_IGN) static_cast<void>(std::signal(signal, SIG_IGN));
  }
  // These become errors from `write`.
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_IGN));
}

std::optional<std::size_t> numberInEnvironment(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? std::nullopt : std::optional(std::max<std::size_t>(std::strtoull(text, nullptr, 10), 1));
}

/// Lets tests make a small input cross every boundary that a large one would.
void shrinkIfAsked() {
  if (const auto asked = numberInEnvironment("MILLRACE_MORSEL_BYTES")) {
    const std::size_t bytes = std::min(*asked, tuning().morselBytes);
    tuning() = {.morselBytes = bytes,
                .rangeBytes = 4 * bytes,
                .scatterBytes = 16 * bytes,
                .foldCacheBytes = 4 * bytes,
                .foldTableBytes = 64 * bytes,
                .foldWindowRows = bytes,
                .joinTableBytes = 4 * bytes};
  }
  tuning().spillBudget = numberInEnvironment("MILLRACE_SPILL_BYTES");
  if (tuning().spillBudget) tuning().slowDiskBytesPerSecond = std::numeric_limits<double>::max();
}

/// Gives the number of threads, of which each needs some blocks to itself.
int fitToMemory(const JobOptions& options) {
  memoryLimit() = std::min(memoryLimit(), options.memory.value_or(memoryLimit()));
  const std::size_t threads = std::clamp<std::size_t>(memoryLimit() / 2 / kThreadBytes, 1,
                                                      options.threads.value_or(tbb::info::default_concurrency()));
  tuning().foldTableBytes = std::min(tuning().foldTableBytes, spillBudget() / 8 / threads);
  return static_cast<int>(threads);
}

void report(const JobError& error) {
  const std::string_view message = error.what();
  const std::size_t firstLine = std::min(message.find('\n'), message.size());
  std::string text = "error: " + std::string(message.substr(0, firstLine)) + "\n" + error.site();
  if (!error.context().empty()) text += "  at " + error.context() + "\n";
  if (firstLine < message.size()) text += std::string(message.substr(firstLine + 1)) + "\n";
  printToStandardError(withoutPasswords(text));
}

void showCounters(const Counters& counters) {
  for (const auto& [name, total] : counters.all())
    printToStandardError(std::format("{}: {}\n", printable(name), total));
}

std::optional<StartOver> runMain(const Program& program, Job& job) {
  Task task;
  task.job = &job;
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

std::expected<int, StartOver> runToEnd(const Program& program, Job& job) {
  try {
    if (std::optional<StartOver> again = runMain(program, job)) return std::unexpected(std::move(*again));
  } catch (const JobError&) {
    // What was printed before the error still counts, but a closed pipe must not hide the error.
    job.console.flushQuietly();
    if (!job.options.quiet) printToStandardError(job.notes.spell());
    throw;
  }
  job.console.release();
  job.console.flush();
  job.badRows.write();
  job.updates.commit();
  if (job.options.quiet) return 0;
  printToStandardError(job.notes.spell() + job.badRows.spell());
  showCounters(job.counters);
  return 0;
}

std::expected<int, StartOver> runReporting(const Program& program, const JobOptions& options, Pipes& pipes,
                                           bool hasCompiler) {
  try {
    std::expected<int, StartOver> outcome;
    runWithThreads(fitToMemory(options), [&] {
      Job job(program, options, pipes);
      job.guessing.hasCompiler = hasCompiler;
      outcome = runToEnd(program, job);
    });
    return outcome;
  } catch (const OutputClosed&) {
    return 0;
  } catch (const LinkError& error) {
    report(error);
    return 2;
  } catch (const JobError& error) {
    report(error);
  } catch (const std::bad_alloc&) {
    report(outOfMemory());
  } catch (const std::exception& error) {
    report(JobError(printable(error.what())));
  }
  return 1;
}

std::expected<int, StartOver> start(const Program& program, const JobOptions& options, Pipes& pipes, bool hasCompiler) {
  handleSignals();
  shrinkIfAsked();
  pipes.startOver(/*isPeeking=*/false);
  std::expected<int, StartOver> outcome;
  runOnLargeStack([&] { outcome = runReporting(program, options, pipes, hasCompiler); });
  return outcome;
}

}  // namespace

int millrace_run(const Program& program, int argc, const char* const* argv) {
  const auto options = parseCommandLine(program, argc, argv);
  if (!options) return options.error();
  Pipes pipes(options->tempDir);
  return start(program, *options, pipes, /*hasCompiler=*/false).value();
}

std::expected<int, StartOver> runJob(const Program& program, const JobOptions& options, Pipes& pipes) {
  return start(program, options, pipes, /*hasCompiler=*/true);
}

void runWithThreads(std::optional<int> threads, const std::function<void()>& work) {
  const int count = threads.value_or(tbb::info::default_concurrency());
  const tbb::global_control parallelism(tbb::global_control::max_allowed_parallelism, static_cast<std::size_t>(count));
  // For every thread alike, so that how deep a function can recurse does not depend on where it runs.
  const tbb::global_control stacks(tbb::global_control::thread_stack_size, kLargeStackBytes);
  tbb::task_arena(count).execute(work);
}

GivenValues evaluate(const Program& program, JobOptions options) {
  options.libraries.clear();
  Pipes pipes(options.tempDir);
  Job job(program, std::move(options), pipes);
  job.console.hold(pipes.tempDir());
  runMain(program, job);
  return std::move(job.given);
}

}  // namespace millrace::rt
