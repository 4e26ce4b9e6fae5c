#pragma once

#include <optional>
#include <string>

#include "runtime/storage/file_descriptor.h"

namespace millrace::repl {

/// Standard input, which it takes for itself so that no entry can read what follows it.
class TypedInput {
 public:
  TypedInput();

  [[nodiscard]] int descriptor() const { return file_.number(); }
  /// Nothing at the end.
  [[nodiscard]] std::optional<char> nextByte();
  /// The lines of one entry. Nothing at the end.
  [[nodiscard]] std::optional<std::string> nextEntry();

  /// Whether more has arrived already, as when text is pasted.
  [[nodiscard]] bool isWaiting();
  /// Whether `entry`, whose last line has just ended, takes the next one too.
  [[nodiscard]] bool continues(std::string_view entry);

 private:
  bool receive();

  rt::FileDescriptor file_;
  std::string bytes_;
  std::size_t taken_ = 0;
};

}  // namespace millrace::repl
