#pragma once

// Sources whose rows are in memory already.

#include <cstdint>
#include <memory>
#include <span>

#include "runtime/abi/source.h"
#include "runtime/memory/block_writer.h"

namespace millrace::rt {

/// Its morsels give an ItemsView.
[[nodiscard]] std::unique_ptr<Source> openItems(ItemsView items);
/// Its morsels give a RecordsView. The pieces must outlive it.
[[nodiscard]] std::unique_ptr<Source> openRecords(std::span<const Piece> pieces, std::int64_t firstRow = 0);

}  // namespace millrace::rt
