// A job from its command line to its exit status.

#include "runtime/exec/job.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <functional>

#include "runtime/abi/tuning.h"
#include "runtime/exec/stage_runner.h"
#include "runtime/memory/large_stack.h"

namespace millrace::rt {
namespace {

void handleSignals() {
  const auto stop = [](int signal) {
    abandonStagedFiles();
    _exit(128 + signal);
  };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // One that the caller ignores, as `nohup` does, stays ignored.
    if (std::signal(signal, stop) == SIG_IGN) static_cast<void>(std::signal(signal, SIG_IGN));
  }
  // These become errors from `write`.
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_IGN));
}

/// Lets tests make a small input cross every boundary that a large one would.
void shrinkIfAsked() {
  const char* asked = std::getenv("MILLRACE_MORSEL_BYTES");
  if (asked == nullptr) return;
  const std::size_t bytes = std::clamp<std::size_t>(std::strtoull(asked, nullptr, 10), 1, tuning().morselBytes);
  tuning() = {.morselBytes = bytes,
              .rangeBytes = 4 * bytes,
              .scatterBytes = 16 * bytes,
              .foldCacheBytes = 4 * bytes,
              .foldTableBytes = 64 * bytes,
              .foldWindowRows = bytes};
}

void report(const JobError& error) {
  const std::string_view message = error.what();
  const std::size_t firstLine = std::min(message.find('\n'), message.size());
  std::string text = "error: " + std::string(message.substr(0, firstLine)) + "\n" + error.site();
  if (!error.context().empty()) text += "  at " + error.context() + "\n";
  if (firstLine < message.size()) text += std::string(message.substr(firstLine + 1)) + "\n";
  printToStandardError(text);
}

void runScript(const Program& program, const JobOptions& options) {
  Job job(program, options);
  Task task;
  task.job = &job;
  guardStack(task);
  try {
    program.main(task);
  } catch (const JobError&) {
    // What was printed before the error still counts, but a closed pipe must not hide the error.
    job.console.flushQuietly();
    throw;
  }
  job.console.flush();
  job.staging.commit();
}

int runReporting(const Program& program, const JobOptions& options) {
  try {
    const int threads = options.threads.value_or(tbb::info::default_concurrency());
    const tbb::global_control parallelism(tbb::global_control::max_allowed_parallelism,
                                          static_cast<std::size_t>(threads));
    // For every thread alike, so that how deep a function can recurse does not depend on where it runs.
    const tbb::global_control stacks(tbb::global_control::thread_stack_size, kLargeStackBytes);
    tbb::task_arena(threads).execute([&] { runScript(program, options); });
    return 0;
  } catch (const OutputClosed&) {
    return 0;
  } catch (const JobError& error) {
    report(error);
  } catch (const std::bad_alloc&) {
    report(outOfMemory());
  } catch (const std::exception& error) {
    report(JobError(printable(error.what())));
  }
  return 1;
}

}  // namespace

int millrace_run(const Program& program, int argc, const char* const* argv) {
  const auto options = parseCommandLine(program, argc, argv);
  if (!options) return options.error();
  handleSignals();
  shrinkIfAsked();
  int status = 1;
  runOnLargeStack([&] { status = runReporting(program, *options); });
  return status;
}

}  // namespace millrace::rt
