#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "runtime/shuffle/range_shuffle.h"

namespace millrace::rt {

/// Where a range starts. It holds the keys from here to the next splitter.
struct Splitter {
  /// Read as if zeros followed it. No key is a proper prefix of it, so what follows a key never affects a comparison.
  std::string key;
  /// No group has keys on both sides of it.
  bool startsGroup;
  /// All the range's keys are equal.
  bool holdsOneKey;
};

/// Ascending splitters, of which the first is empty, for about `ranges` ranges of equal shares of `sample`: records,
/// sorted by key. Only a group that is at least one share is cut, and such a group shares no range with another.
/// A null `groupKeySize` makes each key a group.
[[nodiscard]] std::vector<Splitter> chooseSplitters(std::span<const char* const> sample, std::size_t ranges,
                                                    GroupKeySize groupKeySize);

}  // namespace millrace::rt
