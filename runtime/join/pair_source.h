#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "runtime/abi/source.h"
#include "runtime/join/join.h"

namespace millrace::rt {

/// A run of right rows that have no match, whose pairs are made only when asked for.
struct PairBatch {
  std::size_t count = 0;
  /// Fills `pairs` with those that follow the first `skip`. Several threads may call it at once.
  std::function<void(std::size_t skip, std::span<JoinPair> pairs)> fill;
};

/// The batches' pairs in order, as JoinedViews that are neither empty nor large.
[[nodiscard]] std::unique_ptr<Source> pairSource(std::vector<PairBatch> batches);

}  // namespace millrace::rt
