#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "compiler/codegen/unit.h"
#include "compiler/diagnostics/diagnostics.h"

namespace millrace {

/// One script on its way through the compiler. Every phase recurses over the script, so it needs a large stack.
class Compilation {
 public:
  /// Parses, checks and plans `text`. Messages call it `name`, and `scriptDir` is its `script_dir`.
  Compilation(std::string name, std::string text, const std::filesystem::path& scriptDir);
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;
  ~Compilation();

  /// False if the script has errors.
  [[nodiscard]] bool ok() const;
  [[nodiscard]] const Diagnostics& diagnostics() const;

  /// The plan, and the reasons for it. Requires ok().
  [[nodiscard]] std::string explain() const;
  /// Requires ok(). The unit may outlive the compilation.
  [[nodiscard]] codegen::Unit generate() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace millrace
