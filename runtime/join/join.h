#pragma once

// What generated code and both kinds of join share.
//
// Each side of a join is records in input order, whose key is the encoded join key. A key of size 0 is null, and
// matches nothing. A right record's payload starts with the 8 bytes of a well-mixed hash of its key. A left one's ends
// in the 8 bytes of its origin, which may be null.

#include <cstdint>

namespace millrace::rt {

enum class JoinKind : std::int64_t { Inner, Left, Right, Outer, Semi, Anti };

/// Whether the records of a side that match nothing are part of the result.
constexpr bool keepsUnmatchedLeft(JoinKind kind) {
  return kind == JoinKind::Left || kind == JoinKind::Outer || kind == JoinKind::Anti;
}
constexpr bool keepsUnmatchedRight(JoinKind kind) { return kind == JoinKind::Right || kind == JoinKind::Outer; }

/// Two records, of which either may be null.
struct JoinPair {
  const char* left;
  const char* right;
};

struct JoinedView {
  const JoinPair* pairs;
  std::int64_t count;
};

}  // namespace millrace::rt
