#pragma once

// The second step in building a JoinTable: each partition's entries become chains, and its buckets lead to them.

#include "runtime/join/join_entries.h"
#include "runtime/join/join_layout.h"
#include "runtime/memory/block.h"

namespace millrace::rt::join {

/// Works in parallel, and moves entries within their partitions. The buckets go in `storage`; their number follows
/// that of the distinct keys, and not that of the records.
[[nodiscard]] Directory indexEntries(Entries& entries, Block& storage, const Allocate& allocate);

}  // namespace millrace::rt::join
