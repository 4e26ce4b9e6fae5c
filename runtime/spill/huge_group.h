#pragma once

#include <memory>
#include <vector>

#include "runtime/abi/source.h"
#include "runtime/spill/pager.h"

namespace millrace::rt {

/// One group that does not fit in memory. Its records and the list of them are paged, so that a reducer sees an
/// ordinary view: it can index its rows, pass over them again, and keep strings that point into them.
class HugeGroup {
 public:
  explicit HugeGroup(Pager& pager) : pager_(pager) {}

  /// Sorts records that follow all those added so far.
  void add(std::vector<Piece> records);
  /// It has one morsel, and this must outlive it.
  [[nodiscard]] std::unique_ptr<Source> open();

 private:
  struct Part {
    Piece piece;
    std::int64_t count;
  };

  Pager& pager_;
  std::vector<Part> parts_;
  Block list_;
};

}  // namespace millrace::rt
