#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/storage/staged_file.h"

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

/// A job's output files. They appear at commit(), and are discarded if it is never called. One thread uses it at a
/// time.
class Staging {
 public:
  /// "-" is standard output. That, pipes and devices are written straight through, and anything else is staged. A link
  /// stays and its target is replaced. Of two outputs to one file, the last to finish wins. The result must not outlive
  /// this object.
  [[nodiscard]] std::unique_ptr<Output> create(const std::string& path);
  void commit();

  /// What the job has written to `path`, however that was spelled; null if nothing.
  [[nodiscard]] std::shared_ptr<const StagedFile> find(const std::string& path) const;
  /// The names of the files that the job has written into `folder`.
  [[nodiscard]] std::vector<std::string> namesIn(const std::string& folder) const;

 private:
  class StagedOutput;

  /// By target.
  std::map<std::string, std::shared_ptr<StagedFile>> finished_;
};

}  // namespace millrace::rt
