#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/backend/backend.h"
#include "compiler/cli/format_files.h"
#include "compiler/cli/request.h"
#include "compiler/cli/run_tests.h"
#include "compiler/diagnostics/terminal.h"
#include "compiler/driver/compilation.h"
#include "compiler/driver/schema.h"
#include "compiler/lsp/server.h"
#include "compiler/repl/repl.h"
#include "compiler/submit/submit.h"
#include "runtime/abi/error.h"
#include "runtime/abi/exit_status.h"
#include "runtime/exec/foreign.h"
#include "runtime/memory/large_stack.h"

namespace millrace::cli {
namespace {

int report(std::string_view message, int status) {
  reportError(message);
  return status;
}

int print(std::string_view text) {
  return std::cout << rt::withoutPasswords(std::string(text)) << std::flush
             ? EXIT_SUCCESS
             : report("cannot write to standard output", EXIT_FAILURE);
}

int compile(const Request& request) {
  Compilation compilation(request.script.name, request.script.text, request.script.folder,
                          {.words = request.jobArguments, .requiresParams = request.command == Command::Run},
                          {.isDebugged = request.isDebugged});
  return compilation.orReport([&](Compilation& script) {
    switch (request.command) {
      case Command::Run: return script.run();
      case Command::Explain: return print(script.explain());
      case Command::ExplainLlvm: return print(backend::optimizedIr(script.generate()));
      case Command::Build: script.build(request.output, request.leftOutPlugins); return EXIT_SUCCESS;
      default: return EXIT_SUCCESS;
    }
  });
}

int printSchema(const Request& request) {
  const auto [columns, notes] = describeSchema(request.read);
  const int status = print(columns);
  std::cerr << notes;
  return status;
}

int serve(const Request& request) {
  switch (request.command) {
    case Command::Help: return print(helpText());
    case Command::Version: return print("mrc " MILLRACE_VERSION "\n");
    case Command::Schema: return printSchema(request);
    case Command::Test: return runTests(request);
    case Command::Format: return formatFiles(request);
    case Command::Repl: return repl::run(request.jobArguments);
    case Command::Lsp: return lsp::serve();
    case Command::Submit:
      return submit::run({.scriptName = request.script.name,
                          .scriptText = request.script.text,
                          .scriptFolder = request.script.folder,
                          .arguments = request.jobArguments,
                          .master = request.master,
                          .settings = request.settings});
    default: return compile(request);
  }
}

int run(std::span<char*> words) {
  try {
    int status = EXIT_SUCCESS;
    rt::runOnLargeStack([&] { status = serve(readRequest(std::vector<std::string>(words.begin(), words.end()))); });
    return status;
  } catch (const UsageError& error) {
    return report(error.what(), rt::kWrongInput);
  } catch (const rt::LinkError& error) {
    return report(error.what(), rt::kWrongInput);
  } catch (const std::exception& error) {
    reportError(error);
    return EXIT_FAILURE;
  }
}

}  // namespace
}  // namespace millrace::cli

int main(int argc, char** argv) {
  const int status = millrace::cli::run({argv + 1, argv + argc});
  // Nothing but the streams needs tidying, and LLVM's and ANTLR's destructors take milliseconds.
  std::_Exit(std::fflush(nullptr) == 0 || status != EXIT_SUCCESS ? status : EXIT_FAILURE);
}
