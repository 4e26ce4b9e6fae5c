#include "compiler/cli/run_tests.h"

#include <iostream>

#include "compiler/diagnostics/terminal.h"
#include "compiler/driver/compilation.h"
#include "compiler/driver/modules.h"
#include "runtime/abi/error.h"
#include "runtime/abi/exit_status.h"

namespace millrace::cli {

int runTests(const Request& request) {
  const auto& [name, text, folder] = request.script;
  Diagnostics diagnostics;
  const Modules modules(name, text, folder, diagnostics);
  reportErrors(diagnostics);
  if (!diagnostics.empty()) return rt::kWrongInput;
  const std::vector<ast::Test>& tests = modules.all().back().script.tests;
  if (tests.empty())
    throw UsageError(rt::printable(name) + " has no tests\nhelp: write one like `test \"adds\" { assert 1 + 2 == 3 }`");
  std::size_t failed = 0;
  for (std::size_t number = 0; number < tests.size(); ++number) {
    Compilation test(name, text, folder, {.words = request.jobArguments}, {.test = number});
    const int status = test.orReport(&Compilation::run);
    if (!test.ok() && status == rt::kWrongInput) return status;
    std::cout << (status == 0 ? "ok      " : "FAILED  ") << rt::printable(tests[number].name) << '\n' << std::flush;
    failed += status == 0 ? 0 : 1;
  }
  std::cout << tests.size() - failed << " passed, " << failed << " failed\n";
  return failed == 0 ? 0 : 1;
}

}  // namespace millrace::cli
