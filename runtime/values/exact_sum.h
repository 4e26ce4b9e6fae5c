#pragma once

// Sums that lose nothing on the way, so that neither the order of their terms nor how they were split can show in the
// result. All-zero bytes are an empty sum, and a sum can be moved by copying its bytes.

#include <cstdint>
#include <cstring>

#include "runtime/abi/linkage.h"
#include "runtime/abi/task.h"

namespace millrace::rt {

struct WideSum;

/// Exactly `high + low + *wide`. Two doubles hold about 106 bits, which is enough for all but odd data.
struct FloatSum {
  double high;
  double low;
  /// Null, or on the heap of the task that is adding.
  WideSum* wide;
};

namespace exact {

struct Addition {
  double rounded;
  /// What rounding lost; NaN if anything was or became infinite.
  double error;
};

/// Knuth's two-sum.
[[gnu::always_inline]] inline Addition add(double a, double b) {
  const double rounded = a + b;
  const double bPart = rounded - a;
  return {.rounded = rounded, .error = (a - (rounded - bPart)) + (b - bPart)};
}

/// The first byte of a FloatSum in a record.
enum Form : std::uint8_t { kHighOnly, kHighAndLow, kWide };
inline constexpr std::int64_t kNarrowBound = 17;
inline constexpr std::int64_t kWideBound = 384;

// What the functions below do when two doubles are not enough. Sums go by value, so that callers keep theirs in
// registers.
[[gnu::cold]] WideSum* addWide(Task& task, WideSum* wide, double value);
[[gnu::cold]] WideSum* mergeWide(Task& task, WideSum* into, WideSum* from);
[[gnu::cold]] double finishWide(Task& task, WideSum* wide, double high, double low);
[[gnu::cold]] char* putWide(Task& task, char* cursor, WideSum* wide, double high, double low);

struct ReadWide {
  WideSum* wide;
  const char* end;
};
[[gnu::cold]] ReadWide getWide(Task& task, const char* cursor);

[[noreturn]] void raiseSumOverflow(Site site, __int128_t sum);

}  // namespace exact

MR_INLINE void rt_float_sum_add(Task& task, FloatSum& sum, double value) {
  // A fold of many keys gives nearly every row a sum of its own.
  if (__builtin_bit_cast(std::uint64_t, sum.high) == 0 && __builtin_isfinite(value)) {
    sum.high = value + 0.0;
    return;
  }
  const exact::Addition high = exact::add(sum.high, value);
  const double low = sum.low + high.error;
  // Taking away the larger term is exact, so this finds any loss, and sooner than a second two-sum would.
  if (low - sum.low != high.error || low - high.error != sum.low) [[unlikely]] {
    const double lost = exact::add(sum.low, high.error).error;
    sum.wide = exact::addWide(task, sum.wide, __builtin_isnan(lost) ? value : lost);
    if (__builtin_isnan(lost)) return;
  }
  sum.high = high.rounded;
  sum.low = low;
}

/// Consumes `from`.
MR_INLINE void rt_float_sum_merge(Task& task, FloatSum& into, FloatSum& from) {
  rt_float_sum_add(task, into, from.high);
  if (from.low != 0) rt_float_sum_add(task, into, from.low);
  if (from.wide != nullptr) [[unlikely]]
    into.wide = exact::mergeWide(task, into.wide, from.wide);
}

/// The nearest double, which is infinite if the sum is too large. Infinite and NaN terms act as in IEEE 754.
/// Consumes `sum`.
MR_INLINE double rt_float_sum_finish(Task& task, FloatSum& sum) {
  if (sum.wide != nullptr) [[unlikely]]
    return exact::finishWide(task, sum.wide, sum.high, sum.low);
  return sum.high + sum.low;
}

/// The most that rt_float_sum_put writes.
MR_INLINE std::int64_t rt_float_sum_bound(const FloatSum& sum) {
  return sum.wide == nullptr ? exact::kNarrowBound : exact::kWideBound;
}

/// Returns the cursor after the sum, which it consumes.
MR_INLINE char* rt_float_sum_put(Task& task, char* cursor, FloatSum& sum) {
  const FloatSum copy = sum;
  if (copy.wide != nullptr) [[unlikely]] {
    *cursor = exact::kWide;
    return exact::putWide(task, cursor + 1, copy.wide, copy.high, copy.low);
  }
  const exact::Form form = copy.low == 0 ? exact::kHighOnly : exact::kHighAndLow;
  *cursor = static_cast<char>(form);
  std::memcpy(cursor + 1, &copy, 2 * sizeof(double));
  return cursor + 1 + ((form + 1U) * sizeof(double));
}

/// Overwrites `sum`, and advances the cursor.
MR_INLINE void rt_float_sum_get(Task& task, const char*& cursor, FloatSum& sum) {
  const auto form = static_cast<exact::Form>(*cursor++);
  FloatSum read{};
  if (form == exact::kWide) [[unlikely]] {
    const auto [wide, end] = exact::getWide(task, cursor);
    read.wide = wide;
    cursor = end;
  } else {
    std::memcpy(&read, cursor, 2 * sizeof(double));
    if (form == exact::kHighOnly) read.low = 0;
    cursor += (form + 1U) * sizeof(double);
  }
  sum = read;
}

/// 128 bits, which no number of rows can overflow. They are two words so as to need no more alignment than an int.
/// runtime/shuffle/codec.h writes and reads it.
struct IntSum {
  std::uint64_t low;
  std::int64_t high;

  [[gnu::always_inline]] static IntSum of(__int128_t value) {
    return {.low = static_cast<std::uint64_t>(value), .high = static_cast<std::int64_t>(value >> 64)};
  }
  [[nodiscard, gnu::always_inline]] __int128_t value() const { return (__int128_t{high} << 64) | low; }
  [[nodiscard, gnu::always_inline]] bool isInt() const { return high == static_cast<std::int64_t>(low) >> 63; }
};

MR_INLINE void rt_int_sum_add(IntSum& sum, std::int64_t value) { sum = IntSum::of(sum.value() + value); }
MR_INLINE void rt_int_sum_subtract(IntSum& sum, std::int64_t value) { sum = IntSum::of(sum.value() - value); }
MR_INLINE void rt_int_sum_merge(IntSum& into, const IntSum& from) { into = IntSum::of(into.value() + from.value()); }

/// Stops the job if the sum is no int.
MR_INLINE std::int64_t rt_int_sum_finish(Task& /*task*/, Site site, const IntSum& sum) {
  if (!sum.isInt()) [[unlikely]]
    exact::raiseSumOverflow(site, sum.value());
  return static_cast<std::int64_t>(sum.low);
}

}  // namespace millrace::rt
