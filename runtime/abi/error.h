#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace millrace::rt {

/// A place in the script, already rendered with its line and caret.
using Site = const char*;

/// Why a job stops. It is thrown through generated code, which has nothing to clean up: a task's heap is freed whole.
class JobError : public std::runtime_error {
 public:
  /// `message` is one line with the fact, and then perhaps lines that start with "help: ".
  explicit JobError(const std::string& message, Site site = nullptr)
      : std::runtime_error(message), site_(site == nullptr ? "" : site) {}

  [[nodiscard]] const std::string& site() const { return site_; }
  /// The input line or group that was being worked on.
  [[nodiscard]] const std::string& context() const { return context_; }
  void setContext(std::string context) { context_ = std::move(context); }

 private:
  std::string site_;
  std::string context_;
};

/// Thrown when whoever reads standard output has closed it. The job ends without a message.
struct OutputClosed : std::exception {};

/// `text` with control characters and invalid UTF-8 escaped, so that data cannot drive a terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// A value from the data as a message shows it: printable, in quotes, and cut short if it is long.
[[nodiscard]] std::string showValue(std::string_view text);

/// With a star for each byte of the passwords in any MongoDB addresses. A `{` starts a place for one, and is left.
[[nodiscard]] std::string withoutPasswords(std::string text);

}  // namespace millrace::rt
