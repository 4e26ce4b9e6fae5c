// Values to and from the Cells of runtime/abi/source.h.
#pragma once

#include <bit>

#include "runtime/abi/source.h"
#include "runtime/abi/values.h"
#include "runtime/values/decimal.h"

namespace millrace::rt {

inline constexpr Cell kNullCell{.low = 0, .high = Cell::kNull};

[[gnu::always_inline]] inline Cell cellOf(std::int64_t word) { return {.low = word, .high = 0}; }
[[gnu::always_inline]] inline Cell cellOf(bool flag) { return {.low = flag ? 1 : 0, .high = 0}; }
[[gnu::always_inline]] inline Cell cellOf(double number) { return cellOf(std::bit_cast<std::int64_t>(number)); }
[[gnu::always_inline]] inline Cell cellOf(Decimal number) { return std::bit_cast<Cell>(number); }
/// `text` has padding after it, and must last as long as the cell.
[[gnu::always_inline]] inline Cell cellOf(std::string_view text) {
  return {.low = reinterpret_cast<std::int64_t>(text.data()), .high = static_cast<std::int64_t>(text.size())};
}
[[gnu::always_inline]] inline Str textOf(Cell cell) { return std::bit_cast<Str>(cell); }
/// `text` has padding after it.
[[gnu::always_inline]] inline Str borrowed(std::string_view text) { return textOf(cellOf(text)); }

}  // namespace millrace::rt
