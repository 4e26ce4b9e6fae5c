#include "runtime/plugins/parquet/snappy.h"

#include <parquet/exception.h>

#include <array>
#include <cstring>

#include "runtime/shuffle/bytes.h"

namespace millrace::rt::pq {

namespace {

constexpr std::size_t kStep = 32;
/// No element gives more than 64 bytes for its 3.
constexpr std::size_t kMostGrowth = 22;

/// What an element's first byte says. Its low bits are 0 for literal bytes, or else say how long a copy's offset is.
struct Element {
  /// 0 for a literal whose length follows.
  std::uint16_t length;
  std::uint16_t offsetBase;
  std::uint32_t offsetMask;
};

constexpr auto kElements = [] {
  std::array<Element, 256> table{};
  for (unsigned tag = 0; tag < table.size(); ++tag) {
    const auto length = static_cast<std::uint16_t>((tag >> 2) + 1);
    const std::array<Element, 4> byKind{
        {{length > 60 ? std::uint16_t{0} : length, 0, 0},
         {static_cast<std::uint16_t>(4 + ((tag >> 2) & 7)), static_cast<std::uint16_t>((tag >> 5) << 8), 0xFF},
         {length, 0, 0xFFFF},
         {length, 0, 0xFFFF'FFFF}}};
    table[tag] = byKind[tag & 3];
  }
  return table;
}();

[[noreturn]] void refuse() { throw parquet::ParquetException("a Snappy block is malformed"); }

std::uint32_t wordAt(const std::uint8_t* at) { return bytes::load<std::uint32_t>(reinterpret_cast<const char*>(at)); }

struct Cursors {
  const std::uint8_t* in;
  std::uint8_t* out;
};

[[gnu::noinline]] Cursors takeAnyElement(Cursors at, const std::uint8_t* inEnd, std::span<std::uint8_t> whole) {
  const unsigned tag = *at.in++;
  std::size_t length = kElements[tag].length;
  const auto room = static_cast<std::size_t>(whole.data() + whole.size() - at.out);
  if ((tag & 3) == 0) {
    if (length == 0) {
      const unsigned count = (tag >> 2) - 59;
      length = (wordAt(at.in) & lowBits(8 * count)) + 1;
      at.in += count;
    }
    if (std::cmp_greater(length, inEnd - at.in) || length > room) refuse();
    return {at.in + length, std::copy_n(at.in, length, at.out)};
  }
  const std::size_t offset = (wordAt(at.in) & kElements[tag].offsetMask) + kElements[tag].offsetBase;
  if (offset == 0 || std::cmp_greater(offset, at.out - whole.data()) || length > room) refuse();
  // Where it overlaps itself, each step doubles how much there is to copy from.
  const std::uint8_t* from = at.out - offset;
  for (std::size_t done = 0; done < length; done += std::min(done + offset, 2 * kStep))
    std::memmove(at.out + done, from, 2 * kStep);
  return {at.in + (1U << ((tag & 3) - 1)), at.out + length};
}

}  // namespace

std::span<const std::uint8_t> unsnappy(std::span<const std::uint8_t> block, Buffer<std::uint8_t>& room) {
  if (block.empty()) return block;
  const std::uint8_t* in = block.data();
  const std::uint8_t* inEnd = in + block.size();
  std::size_t size = 0;
  for (unsigned shift = 0; shift == 0 || (in[-1] >= 0x80 && shift < 32); shift += 7)
    size |= std::size_t{*in++ & 0x7FU} << shift;
  if (size > kMostGrowth * block.size()) refuse();
  const std::span whole(room.reserve(size), size);
  std::uint8_t* out = whole.data();
  // Literals and copies alternate at random, so the usual element of either kind takes the same path.
  while (in < inEnd && out < whole.data() + size) {
    const std::size_t tag = *in;
    const std::size_t kind = tag & 3;
    const auto isLiteral = static_cast<long>(kind == 0);
    const Element element = kElements[tag];
    const std::size_t offset = (wordAt(in + 1) & element.offsetMask) + element.offsetBase;
    const std::size_t reach = __builtin_unpredictable(isLiteral) ? kStep : std::min(offset, kStep);
    if (element.length - std::size_t{1} >= reach || std::cmp_greater(offset, out - whole.data()) || kind == 3)
        [[unlikely]] {
      const Cursors next = takeAnyElement({in, out}, inEnd, whole);
      in = next.in;
      out = next.out;
      continue;
    }
    std::memmove(out, __builtin_unpredictable(isLiteral) ? in + 1 : out - offset, kStep);
    out += element.length;
    in += __builtin_unpredictable(isLiteral) ? (tag >> 2) + 2 : kind + 1;
  }
  if (in != inEnd || out != whole.data() + size) refuse();
  return whole;
}

}  // namespace millrace::rt::pq
