#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/check/check.h"
#include "compiler/codegen/unit.h"
#include "compiler/diagnostics/diagnostics.h"
#include "runtime/abi/carried_plugin.h"
#include "runtime/exec/command_line.h"
#include "runtime/exec/distributor.h"

namespace millrace {

/// A job's command line. While compiling, its parameters locate the data that columns are guessed from.
struct JobArguments {
  /// The first is the name to show in help.
  std::vector<std::string> words;
  /// False unless the job is to run.
  bool requiresParams = false;
};

class Session;

/// What a script is compiled as, where that is not a plain job.
struct Purpose {
  /// An entry at this prompt. The session has one compilation at a time.
  Session* session = nullptr;
  /// Whether a statement that is a value prints it.
  bool echoes = false;
  /// The number of the test that runs in place of the script's statements.
  std::optional<std::size_t> test;
  /// It is only checked, quickly and without running any of it, and what it mentions is noted.
  bool isForEditor = false;
  /// It runs where debuggers and profilers can see its names and lines.
  bool isDebugged = false;
  /// It runs on a cluster.
  bool isSubmitted = false;
  /// If set, it is called once the command line has been read, before any input is.
  std::function<void(const rt::JobOptions&)> onOptions;
};

/// One script on its way through the compiler. Every phase recurses over the script, so it needs a large stack.
class Compilation {
 public:
  /// Parses, checks and plans `text`. Messages call it `name`, and `scriptDir` is its `script_dir`.
  Compilation(std::string name, std::string text, const std::filesystem::path& scriptDir,
              const JobArguments& arguments = {}, const Purpose& purpose = {});
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;
  ~Compilation();

  /// False if the script has errors, or if its command line was wrong or asked for help, which has then been printed.
  [[nodiscard]] bool ok() const;
  [[nodiscard]] const Diagnostics& diagnostics() const;
  /// The status to exit with, given that it is not ok().
  [[nodiscard]] int exitStatus() const;

  /// Gives the status of `use`, if it is ok() before and after that. Otherwise it prints its errors.
  [[nodiscard]] int orReport(const std::function<int(Compilation&)>& use);

  /// The script comes last, unless it could not be parsed.
  [[nodiscard]] const std::deque<check::Module>& modules() const;
  /// For an editor, or an entry.
  [[nodiscard]] const check::Mentions& mentions() const;

  /// The plan, and the reasons for it. Requires ok().
  [[nodiscard]] std::string explain() const;
  /// Requires ok(). The unit may outlive the compilation.
  [[nodiscard]] codegen::Unit generate() const;
  /// Requires ok(). Throws std::runtime_error if it cannot. It carries the plug-ins that the job may need, but for
  /// those `leftOut`.
  void build(const std::filesystem::path& executable, const std::set<rt::Plugin>& leftOut = {}) const;
  /// Runs the job, and gives its exit status. Where a row contradicts a guess, it compiles the script again and starts
  /// over, so it may cease to be ok(). Requires ok().
  [[nodiscard]] int run() { return runWith(nullptr); }
  /// Gives what is to run the stages of the script as it is compiled now.
  using Distribute = std::function<std::unique_ptr<rt::Distributor>()>;
  [[nodiscard]] int runWith(const Distribute& distribute);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace millrace
