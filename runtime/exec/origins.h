// Where the left rows of a sorted join came from, so that an error or a reject after the join names the same place as
// it would had a table been probed while the row's morsel was at hand. Each left record ends in the address of its
// origin.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "runtime/abi/linkage.h"
#include "runtime/abi/source.h"
#include "runtime/abi/task.h"
#include "runtime/spill/pager.h"

namespace millrace::rt {

/// One worker's origins. They are seldom read, so they go to the pager as they mount up.
class Origins {
 public:
  explicit Origins(Pager& pager) : pager_(pager) {}

  /// Later rows come straight from the `read` of that id, if any.
  void startFeed(std::optional<std::int64_t> read, bool keepsText);
  void startView() { lastRow_.reset(); }
  /// That of the task's row. It lasts as long as this object.
  [[nodiscard]] const char* note(Task& task);

  [[nodiscard]] static BadRow decode(const char* origin);

 private:
  struct Header;

  char* allocate(std::size_t size);

  Pager& pager_;
  std::optional<std::int64_t> read_;
  bool keepsText_ = true;
  /// The first row of each file, with which the others share its name and the start of their place.
  std::deque<BadRow> models_;
  std::vector<Block> blocks_;
  std::size_t usedBytes_ = 0;
  /// A row that gives many records has one origin.
  std::optional<std::int64_t> lastRow_;
  const char* last_ = nullptr;
};

/// Null unless the task keeps origins.
MR_EXPORT const char* rt_join_origin(Task& task);

}  // namespace millrace::rt
