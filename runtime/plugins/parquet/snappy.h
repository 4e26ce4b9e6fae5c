#pragma once

#include <cstdint>
#include <span>

#include "runtime/columns/buffer.h"

namespace millrace::rt::pq {

/// The bytes that a Snappy block stands for, in `room`. Both have padding after them. Throws ParquetException.
///
/// Numbers compress to copies of a few bytes each, on which the library spends nearly three times as long as this.
[[nodiscard]] std::span<const std::uint8_t> unsnappy(std::span<const std::uint8_t> block, Buffer<std::uint8_t>& room);

}  // namespace millrace::rt::pq
