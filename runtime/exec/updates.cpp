#include "runtime/exec/updates.h"

#include <ranges>

#include "runtime/exec/console.h"
#include "runtime/storage/path_pattern.h"
#include "runtime/updates/file_store.h"

namespace millrace::rt {

void Updates::tellOfWait(const std::string& name) const {
  if (!isQuiet_) printToStandardError("note: waiting for another job that updates " + printable(name) + "\n");
}

void Updates::lock(const std::string& path) {
  locks_.try_emplace(plainPath(path), path, [&] { tellOfWait(path); });
}

Collections& Updates::collections() {
  if (collections_ == nullptr) {
    collections_ = mongodbPlugin().makeOutputs(tempDir_, [this](const std::string& name) { tellOfWait(name); });
    staging_.remote = collections_.get();
  }
  return *collections_;
}

RollUp& Updates::rollUp(const std::string& target) {
  const bool isRemote = isAddress(target);
  const std::string key = isRemote ? addressName(target) : plainPath(target).native();
  if (const auto known = rollUps_.find(key); known != rollUps_.end()) return known->second;
  if (!isRemote) lock(target);
  return rollUps_
      .try_emplace(key, isRemote ? collections().openStore(target) : openFileStore(target, staging_),
                   isRemote ? key : target)
      .first->second;
}

void Updates::commit() {
  for (RollUp& each : std::views::values(rollUps_)) each.prepare();
  staging_.commit();
  for (RollUp& each : std::views::values(rollUps_)) {
    try {
      each.confirm();
    } catch (const JobError& error) {
      // The job has succeeded, and the next one will do this.
      printToStandardError("note: the totals are written, but not tidied up after: " + std::string(error.what()) +
                           "\n");
    }
  }
}

}  // namespace millrace::rt
