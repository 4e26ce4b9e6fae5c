#include "runtime/exec/interruption.h"

#include <unistd.h>

#include <csignal>
#include <string_view>
#include <tuple>

#include "runtime/storage/hidden_path.h"
#include "runtime/storage/staging.h"

namespace millrace::rt {

std::atomic<int> pendingInterruptions = 0;

namespace {

std::atomic<bool> survivesCtrlC = false;

void stop(int signal) {
  constexpr int kPatience = 3;
  if (signal == SIGINT && survivesCtrlC && ++pendingInterruptions < kPatience) return;
  abandonStagedFiles();
  const std::string_view message = Staging::hasBegunToCommit()
                                       ? "error: interrupted at the end; some or all outputs are new\n"
                                       : "error: interrupted; no file or collection has changed\n";
  std::ignore = write(STDERR_FILENO, message.data(), message.size());
  _exit(128 + signal);
}

}  // namespace

void handleSignals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // One that the caller ignores, as `nohup` does, stays ignored.
    if (std::signal(signal, stop) == SIG_IGN) static_cast<void>(std::signal(signal, SIG_IGN));
  }
  // These become errors from `write`.
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_IGN));
}

void surviveCtrlC() {
  survivesCtrlC = true;
  handleSignals();
}

void clearInterruption() { pendingInterruptions = 0; }

void raiseInterrupted() { throw Interrupted(); }

}  // namespace millrace::rt
