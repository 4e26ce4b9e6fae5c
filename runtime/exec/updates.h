#pragma once

#include <map>
#include <memory>
#include <string>

#include "runtime/columns/read_options.h"
#include "runtime/storage/update_lock.h"
#include "runtime/updates/mongodb_plugin.h"
#include "runtime/updates/roll_up.h"

namespace millrace::rt {

/// The outputs that a job has locked, and does more to than replace. Methods throw JobError.
class Updates {
 public:
  Updates(Staging& staging, std::string tempDir, bool isQuiet)
      : staging_(staging), tempDir_(std::move(tempDir)), isQuiet_(isQuiet) {}

  /// For a file or a folder.
  void lock(const std::string& path);
  [[nodiscard]] Collections& collections();
  [[nodiscard]] RollUp& rollUp(const std::string& target);
  /// Commits all of the job's outputs.
  void commit();

  /// What a `write` with a `mode=` reads and writes besides its output.
  struct Step {
    ReadOptions old;
    ReadOptions oldRests;
    RollUp* rollUp = nullptr;
    std::string share;
    std::string rests;
  };
  /// Of the one that is running.
  Step step;

 private:
  void tellOfWait(const std::string& name) const;

  Staging& staging_;
  std::string tempDir_;
  bool isQuiet_;
  std::map<std::string, UpdateLock> locks_;
  std::unique_ptr<Collections> collections_;
  std::map<std::string, RollUp> rollUps_;
};

}  // namespace millrace::rt
