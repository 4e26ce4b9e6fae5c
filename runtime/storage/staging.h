#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace millrace::rt {

/// Bytes on their way to a file or to standard output. Methods throw JobError, or OutputClosed for a closed pipe.
class Output {
 public:
  Output() = default;
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  virtual ~Output() = default;

  virtual void write(std::string_view bytes) = 0;
  /// Everything has been written. Only a finished output is committed or read back.
  virtual void finish() = 0;
};

}  // namespace millrace::rt
