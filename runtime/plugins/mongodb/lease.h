#pragma once

#include <functional>
#include <optional>
#include <thread>

#include "runtime/plugins/mongodb/server.h"

namespace millrace::rt::mongo {

/// Has the jobs that write one collection take turns. It is a document in a collection beside that one, which its
/// holder changes every few seconds. Methods throw JobError.
class Lease {
 public:
  /// Waits for a job that has it, and takes it from one that has died. `holdsOthers` says that waiting for ever could
  /// be a deadlock.
  Lease(const Server& server, const std::function<void()>& onWait, bool holdsOthers);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  /// Documents that are being appended: those from the first `_id` up to the second. If this job ends before it says
  /// otherwise, they are removed, at the latest by the next holder. Either way it makes sure that the lease is still
  /// held.
  void setUnfinished(const std::optional<std::pair<bson_oid_t, bson_oid_t>>& ids);

 private:
  [[nodiscard]] bool tryToMake() const;
  /// False unless there was a lease like `expected`.
  [[nodiscard]] bool update(const Document& expected, const Document& change) const;
  void takeBack(const Document& lease) const;

  const Server& server_;
  std::string collection_;
  bool isUnfinished_ = false;
  std::jthread heart_;
};

}  // namespace millrace::rt::mongo
