#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "runtime/storage/staging.h"

namespace millrace::rt {

/// Standard output, buffered. Once its reader has gone, a job that still has files to write goes on without it;
/// for any other, OutputClosed is thrown.
class Console {
 public:
  Console(std::unique_ptr<Output> output, bool outlivesReader);

  [[nodiscard]] bool isTerminal() const { return isTerminal_; }
  [[nodiscard]] bool isOpen() const { return output_ != nullptr; }
  /// On a terminal, control characters other than newline and tab are escaped.
  void write(std::string_view text);
  void flush();
  /// Never throws OutputClosed.
  void flushQuietly();

 private:
  void send(std::string_view bytes);

  std::unique_ptr<Output> output_;
  bool outlivesReader_;
  bool isTerminal_;
  std::string buffer_;
};

/// What blocks print goes to standard error, with the same care for a terminal.
void printToStandardError(std::string_view text);

}  // namespace millrace::rt
