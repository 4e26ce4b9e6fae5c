#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/backend/backend.h"
#include "compiler/cli/request.h"
#include "compiler/driver/compilation.h"
#include "runtime/exec/command_line.h"
#include "runtime/memory/large_stack.h"

namespace millrace::cli {
namespace {

constexpr int kWrongInput = 2;

bool errorsInColour() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value == nullptr ? "" : value);
  };
  return isatty(STDERR_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

int report(std::string_view message, int status) {
  std::cerr << (errorsInColour() ? "\033[1;31merror\033[0m: " : "error: ") << message << '\n';
  return status;
}

int print(std::string_view text) {
  return std::cout << text << std::flush ? EXIT_SUCCESS : report("cannot write to standard output", EXIT_FAILURE);
}

/// Parameters given to `mrc build` must be the script's, but none is required and none becomes a default.
bool acceptsArguments(rt::Program program, std::span<const std::string> arguments) {
  std::vector params(program.params, program.params + program.paramCount);
  for (rt::Param& param : params) param.defaultText = "";
  program.params = params.data();
  std::vector<const char*> argv;
  for (const std::string& argument : arguments) argv.push_back(argument.c_str());
  return rt::parseCommandLine(program, static_cast<int>(argv.size()), argv.data()).has_value();
}

int build(const Request& request, const Compilation& compilation) {
  const bool hasArguments = request.jobArguments.size() > 1;
  if (hasArguments && !acceptsArguments(backend::loadProgram(compilation.generate()), request.jobArguments)) {
    return kWrongInput;
  }
  backend::buildExecutable(compilation.generate(), request.output);
  return EXIT_SUCCESS;
}

/// Does all that is asked, except that a job to run is left in `job`.
int compile(const Request& request, std::optional<codegen::Unit>& job) {
  const Compilation compilation(request.script.name, request.script.text, request.script.folder);
  if (!compilation.ok()) {
    std::cerr << compilation.diagnostics().render(errorsInColour());
    return kWrongInput;
  }
  if (request.command == Command::Build) return build(request, compilation);
  if (request.command == Command::Explain) return print(compilation.explain());
  if (request.command == Command::ExplainLlvm) return print(backend::optimizedIr(compilation.generate()));
  if (request.command == Command::Run) job.emplace(compilation.generate());
  return EXIT_SUCCESS;
}

int serve(const Request& request) {
  if (request.command == Command::Help) return print(helpText());
  if (request.command == Command::Version) return print("mrc " MILLRACE_VERSION "\n");
  int status = EXIT_SUCCESS;
  std::optional<codegen::Unit> job;
  rt::runOnLargeStack([&] { status = compile(request, job); });
  // On the main thread, a job has the same stack as in a built executable.
  return job ? backend::runJit(std::move(*job), request.jobArguments) : status;
}

int run(std::span<char*> words) {
  try {
    return serve(readRequest(std::vector<std::string>(words.begin(), words.end())));
  } catch (const UsageError& error) {
    return report(error.what(), kWrongInput);
  } catch (const std::logic_error& error) {
    return report(std::string("a bug in Millrace: ") + error.what(), EXIT_FAILURE);
  } catch (const std::exception& error) {
    return report(error.what(), EXIT_FAILURE);
  }
}

}  // namespace
}  // namespace millrace::cli

int main(int argc, char** argv) {
  const int status = millrace::cli::run({argv + 1, argv + argc});
  // Nothing but the streams needs tidying, and LLVM's and ANTLR's destructors take milliseconds.
  std::_Exit(std::fflush(nullptr) == 0 || status != EXIT_SUCCESS ? status : EXIT_FAILURE);
}
