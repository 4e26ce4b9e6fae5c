// What a built executable does with its command line.

#include "runtime/abi/program.h"
#include "runtime/cluster/streaming.h"
#include "runtime/cluster/task.h"
#include "runtime/exec/run_job.h"

namespace millrace::rt {

int millrace_run(const Program& program, int argc, const char* const* argv) {
  if (argc > 1 && argv[1] == kTaskArgument) {
    // A task is given the values that it needs, and not the script's parameters.
    const auto options = parseCommandLine({.scriptName = program.scriptName}, argc - 1, argv + 1);
    return options ? serveTask(program, *options) : options.error();
  }
  const auto options = parseCommandLine(program, argc, argv);
  if (!options) return options.error();
  return options->streaming ? runStreaming(program, *options) : runBuiltJob(program, *options);
}

}  // namespace millrace::rt
