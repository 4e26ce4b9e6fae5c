#include "compiler/diagnostics/terminal.h"

#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <stdexcept>

#include "runtime/abi/error.h"

namespace millrace {

namespace {

bool errorsInColour() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value == nullptr ? "" : value);
  };
  return isatty(STDERR_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

}  // namespace

void reportError(std::string_view message) {
  std::cerr << (errorsInColour() ? "\033[1;31merror\033[0m: " : "error: ") << rt::withoutPasswords(std::string(message))
            << '\n';
}

void reportError(const std::exception& error) {
  const bool isBug = dynamic_cast<const std::logic_error*>(&error) != nullptr;
  reportError(std::string(isBug ? "a bug in Millrace: " : "") + error.what());
}

void reportErrors(const Diagnostics& diagnostics) {
  std::cerr << rt::withoutPasswords(diagnostics.render(errorsInColour()));
}

}  // namespace millrace
