#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/backend/backend.h"
#include "compiler/cli/request.h"
#include "compiler/driver/compilation.h"
#include "compiler/driver/schema.h"
#include "runtime/abi/error.h"
#include "runtime/exec/foreign.h"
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
  std::cerr << (errorsInColour() ? "\033[1;31merror\033[0m: " : "error: ") << rt::withoutPasswords(std::string(message))
            << '\n';
  return status;
}

int print(std::string_view text) {
  return std::cout << rt::withoutPasswords(std::string(text)) << std::flush
             ? EXIT_SUCCESS
             : report("cannot write to standard output", EXIT_FAILURE);
}

int compile(const Request& request) {
  const bool isRun = request.command == Command::Run;
  Compilation compilation(request.script.name, request.script.text, request.script.folder,
                          {.words = request.jobArguments, .requiresParams = isRun});
  int status = isRun && compilation.ok() ? compilation.run() : EXIT_SUCCESS;
  if (!compilation.ok()) {
    std::cerr << rt::withoutPasswords(compilation.diagnostics().render(errorsInColour()));
    return compilation.exitStatus();
  }
  if (request.command == Command::Build) compilation.build(request.output, request.leftOutPlugins);
  if (request.command == Command::Explain) status = print(compilation.explain());
  if (request.command == Command::ExplainLlvm) status = print(backend::optimizedIr(compilation.generate()));
  return status;
}

int printSchema(const Request& request) {
  const auto [columns, notes] = describeSchema(request.read);
  const int status = print(columns);
  std::cerr << notes;
  return status;
}

int serve(const Request& request) {
  if (request.command == Command::Help) return print(helpText());
  if (request.command == Command::Version) return print("mrc " MILLRACE_VERSION "\n");
  int status = EXIT_SUCCESS;
  rt::runOnLargeStack([&] { status = request.command == Command::Schema ? printSchema(request) : compile(request); });
  return status;
}

int run(std::span<char*> words) {
  try {
    return serve(readRequest(std::vector<std::string>(words.begin(), words.end())));
  } catch (const UsageError& error) {
    return report(error.what(), kWrongInput);
  } catch (const rt::LinkError& error) {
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
