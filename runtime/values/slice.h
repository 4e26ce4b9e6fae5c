#pragma once

// The arithmetic of `xs[start:stop:step]` and `range(start, stop, step)`.

#include <algorithm>
#include <cstdint>

#include "runtime/abi/values.h"

namespace millrace::rt {

/// Where a slice of `size` items starts or stops: from 0 to `size`, or going backwards from `size - 1` to -1.
MR_INLINE std::int64_t rt_slice_bound(std::int64_t index, std::int64_t size, std::int64_t step) {
  const std::int64_t lowest = step < 0 ? -1 : 0;
  return std::clamp(index < 0 ? index + size : index, lowest, size + lowest);
}

/// `position + step`, or the largest or smallest int, either of which ends any range in that direction.
MR_INLINE std::int64_t rt_range_advance(std::int64_t position, std::int64_t step) {
  return __builtin_elementwise_add_sat(position, step);
}

/// `text[start:stop:step]`, for a step that is not zero.
MR_EXPORT Str rt_str_stride(Task& task, Str text, std::int64_t start, std::int64_t stop, std::int64_t step);

}  // namespace millrace::rt
