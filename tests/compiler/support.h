#pragma once

#include <gmock/gmock.h>

#include <string>

#include "compiler/driver/compilation.h"

namespace millrace {

/// All that the compiler says about `script`; empty if it is right.
inline std::string errorsIn(const std::string& script) {
  return Compilation("job.mr", script, ".").diagnostics().render(false);
}

inline std::string planOf(const std::string& script) {
  const Compilation compilation("job.mr", script, ".");
  return compilation.ok() ? compilation.explain() : compilation.diagnostics().render(false);
}

/// A job that runs a reducer with this body over a table of `k`, `n`, `x` and `s`.
inline std::string reducing(const std::string& body, const std::string& options = "") {
  return "reducer r(key, rows) {\n" + body + "\n}\n" +
         R"(read("t.csv", columns=(k: string, n: int, x: float, s: string)) |> reduce(r, group=k)" + options +
         ") |> write()";
}

}  // namespace millrace
