#include "runtime/values/exact_sum.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <new>

namespace millrace::rt {

/// A fixed-point number that spans every double, in units of the smallest one. Each limb stands for 52 bits and has
/// room for more, so that a term touches two limbs and carries can wait.
struct WideSum {
  static constexpr int kLimbBits = 52;
  static constexpr std::int64_t kLimbMask = (std::int64_t{1} << kLimbBits) - 1;
  /// 41 for the 2,098 bits that doubles span, and one for what many of them carry.
  static constexpr std::size_t kLimbs = 42;
  /// Two sums this close to their next carry can still be merged without overflowing a limb.
  static constexpr std::int64_t kTermsBetweenCarries = 1000;
  static constexpr int kUnitExponent = -1074;

  std::array<std::int64_t, kLimbs> limbs{};
  /// No limb but the last exceeds this many times 2^52.
  std::int64_t terms = 0;
  /// The sum of the infinite and NaN terms.
  double notFinite = 0;

  void add(double value) {
    if (!std::isfinite(value)) {
      notFinite += value;
      return;
    }
    const auto bits = std::bit_cast<std::int64_t>(value);
    const auto biasedExponent = static_cast<unsigned>(bits >> kLimbBits) & 0x7FFU;
    const unsigned isNormal = biasedExponent != 0 ? 1 : 0;
    const auto mantissa = static_cast<std::uint64_t>(bits & kLimbMask) | (std::uint64_t{isNormal} << kLimbBits);
    const unsigned position = biasedExponent - isNormal;
    const unsigned shift = position % kLimbBits;
    const std::int64_t sign = (bits >> 63) | 1;
    limbs[position / kLimbBits] += sign * static_cast<std::int64_t>((mantissa << shift) & kLimbMask);
    limbs[(position / kLimbBits) + 1] += sign * static_cast<std::int64_t>(mantissa >> (kLimbBits - shift));
    count(1);
  }

  void add(const WideSum& other) {
    for (std::size_t i = 0; i < kLimbs; ++i) limbs[i] += other.limbs[i];
    notFinite += other.notFinite;
    count(other.terms);
  }

  /// Destroys the value.
  double round() {
    if (std::isnan(notFinite)) return std::numeric_limits<double>::quiet_NaN();
    if (notFinite != 0) return notFinite;
    carry();
    if (limbs.back() >= 0) return roundMagnitude();
    for (std::int64_t& limb : limbs) limb = -limb;
    carry();
    return -roundMagnitude();
  }

 private:
  void count(std::int64_t more) {
    terms += more;
    if (terms > kTermsBetweenCarries) carry();
  }

  /// Leaves every limb but the last, which has the sign, within its 52 bits.
  void carry() {
    for (std::size_t i = 0; i + 1 < kLimbs; ++i) {
      limbs[i + 1] += limbs[i] >> kLimbBits;
      limbs[i] &= kLimbMask;
    }
    terms = 1;
  }

  [[nodiscard]] double roundMagnitude() const {
    std::size_t next = kLimbs;
    __uint128_t leading = 0;
    while (next > 0 && leading >> 64 == 0) leading = (leading << kLimbBits) | static_cast<std::uint64_t>(limbs[--next]);
    // What is left lies far below the last bit that is kept, and can only break a tie.
    if (std::any_of(limbs.begin(), limbs.begin() + next, [](std::int64_t limb) { return limb != 0; })) leading |= 1U;
    // Only the conversion rounds: a result that is subnormal has no bits below the unit to lose.
    return std::ldexp(static_cast<double>(leading), (static_cast<int>(next) * kLimbBits) + kUnitExponent);
  }
};

namespace exact {
namespace {

/// In a record, this is followed by the limbs that are not zero.
struct WideHeader {
  std::uint64_t presentLimbs;
  std::int64_t terms;
  double notFinite;
};
static_assert(1 + sizeof(WideHeader) + sizeof(WideSum::limbs) <= kWideBound);

WideSum* newWide(Task& task) { return new (task.heap.allocate(sizeof(WideSum))) WideSum; }

/// The whole of a FloatSum, off the heap.
WideSum take(Task& task, WideSum* wide, double high, double low) {
  WideSum total = *wide;
  task.heap.free(wide, sizeof(WideSum));
  total.add(high);
  total.add(low);
  return total;
}

}  // namespace

WideSum* addWide(Task& task, WideSum* wide, double value) {
  if (wide == nullptr) wide = newWide(task);
  wide->add(value);
  return wide;
}

WideSum* mergeWide(Task& task, WideSum* into, WideSum* from) {
  if (into == nullptr) return from;
  into->add(*from);
  task.heap.free(from, sizeof(WideSum));
  return into;
}

double finishWide(Task& task, WideSum* wide, double high, double low) { return take(task, wide, high, low).round(); }

char* putWide(Task& task, char* cursor, WideSum* wide, double high, double low) {
  const WideSum total = take(task, wide, high, low);
  WideHeader header{.presentLimbs = 0, .terms = total.terms, .notFinite = total.notFinite};
  char* end = cursor + sizeof header;
  for (std::size_t i = 0; i < WideSum::kLimbs; ++i) {
    if (total.limbs[i] == 0) continue;
    header.presentLimbs |= std::uint64_t{1} << i;
    std::memcpy(end, &total.limbs[i], sizeof(std::int64_t));
    end += sizeof(std::int64_t);
  }
  std::memcpy(cursor, &header, sizeof header);
  return end;
}

ReadWide getWide(Task& task, const char* cursor) {
  WideHeader header{};
  std::memcpy(&header, cursor, sizeof header);
  cursor += sizeof header;
  WideSum* wide = newWide(task);
  wide->terms = header.terms;
  wide->notFinite = header.notFinite;
  for (std::uint64_t left = header.presentLimbs; left != 0; left &= left - 1) {
    std::memcpy(&wide->limbs[static_cast<std::size_t>(std::countr_zero(left))], cursor, sizeof(std::int64_t));
    cursor += sizeof(std::int64_t);
  }
  return {.wide = wide, .end = cursor};
}

void raiseSumOverflow(Site site, __int128_t sum) {
  raise(site, fmt::format("integer overflow: the sum is {}, which does not fit 64 bits", sum));
}

}  // namespace exact
}  // namespace millrace::rt
