#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/updates/manifest.h"
#include "runtime/updates/roll_up_store.h"

namespace millrace::rt {

/// Totals that batches are folded into, as one job sees them. Methods throw JobError.
///
/// Tables are never changed, and a manifest is named for the totals that it goes with. So replacing the totals commits
/// everything in one step, and whatever a killed job wrote before that is only garbage.
class RollUp {
 public:
  /// `name` is that of the totals, for messages.
  RollUp(std::unique_ptr<RollUpStore> store, std::string name);

  struct Request {
    /// With no tables.
    Manifest layout;
    Batch batch;
    /// Whether a later batch can be folded into the totals alone, with their rests if it has those.
    bool isIncremental;
    bool hasRests;
  };
  /// Addresses. The job writes `share`, reads all of the others, and writes the totals and any `rests`.
  struct Work {
    std::string share;
    std::string rests;
    bool readsTotals = false;
    std::vector<std::string> shares;
    std::vector<std::string> oldRests;
  };

  /// Whether it has rows that no manifest accounts for, which the next batch takes as its base.
  [[nodiscard]] bool hasOnlyRows() const { return identity_ && !manifest_; }
  [[nodiscard]] Work begin(const Request& request);
  /// The totals have been written.
  void end() { identity_ = store_->identity(); }

  /// Just before and just after the job's outputs are committed.
  void prepare();
  void confirm();

 private:
  void requireSameLayout(const Manifest& layout) const;
  /// Leaves only this manifest and its tables.
  void collectGarbage(const std::string& keptManifest);

  std::unique_ptr<RollUpStore> store_;
  std::string name_;
  std::optional<std::string> identity_;
  std::optional<Manifest> manifest_;
};

}  // namespace millrace::rt
