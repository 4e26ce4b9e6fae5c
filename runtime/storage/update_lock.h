#pragma once

#include <functional>
#include <string>

#include "runtime/storage/file_descriptor.h"
#include "runtime/storage/hidden_path.h"

namespace millrace::rt {

/// Has the jobs that update one file or folder take turns. It goes with this object, or with the process.
class UpdateLock {
 public:
  /// Calls `onWait` if another job has it, and then waits. Throws JobError.
  UpdateLock(const std::string& target, const std::function<void()>& onWait);

 private:
  FileDescriptor file_;
  /// Removed before the file is closed, so that whoever waits on it finds out and makes another.
  HiddenPath name_;
};

}  // namespace millrace::rt
