#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/abi/carried_plugin.h"
#include "runtime/abi/options.h"

namespace millrace::cli {

/// A wrong command line. The message is one line with the fact, and then perhaps lines that start with "help: ".
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Command : std::uint8_t {
  Help,
  Version,
  Run,
  Build,
  Submit,
  Check,
  Explain,
  ExplainLlvm,
  Schema,
  Test,
  Format,
  Repl,
  Lsp
};

struct Script {
  std::string name;
  std::string text;
  /// An absolute path, with symbolic links followed.
  std::filesystem::path folder;
};

/// What `mrc` was asked to do.
struct Request {
  Command command = Command::Help;
  Script script;
  /// The executable to build.
  std::filesystem::path output;
  std::set<rt::Plugin> leftOutPlugins;
  /// For Submit, with each setting as `KEY=VALUE`.
  std::string master;
  std::vector<std::string> settings;
  /// For Schema: the arguments of a `read`.
  rt::Options read;
  /// For Format.
  std::vector<std::string> paths;
  bool onlyChecks = false;
  bool isDebugged = false;
  /// The job's own command line, which starts with the name to show in its help.
  std::vector<std::string> jobArguments;
};

/// Reads the words after `mrc`, and the script that they name. Throws UsageError.
[[nodiscard]] Request readRequest(std::span<const std::string> words);

[[nodiscard]] std::string_view helpText();

}  // namespace millrace::cli
