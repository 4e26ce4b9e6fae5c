#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace millrace::submit {

struct Submission {
  std::string scriptName;
  std::string scriptText;
  std::filesystem::path scriptFolder;
  /// The job's own command line.
  std::vector<std::string> arguments;
  std::string master;
  /// Spark's, each as `KEY=VALUE`.
  std::vector<std::string> settings;
};

/// Runs the script's top-level code here and its stages on Spark. Gives the exit status, or throws std::runtime_error.
[[nodiscard]] int run(const Submission& submission);

}  // namespace millrace::submit
