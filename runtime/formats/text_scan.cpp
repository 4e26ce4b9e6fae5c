#include "runtime/formats/text_scan.h"

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "runtime/formats/document_scan.h"
#include "runtime/values/byte_vector.h"

namespace millrace::rt {
namespace {

// Everything here is inlined into scanV2() and its kin, so that it is compiled anew for each level of processor.

/// A bit for each byte of a block, the first byte lowest.
using Mask = std::uint64_t;
constexpr std::uint32_t kBlock = 64;

using Bytes = signed char __attribute__((ext_vector_type(kBlock)));
using Flags = bool __attribute__((ext_vector_type(kBlock)));
using Offsets = std::uint8_t __attribute__((ext_vector_type(8)));
using Positions = std::uint32_t __attribute__((ext_vector_type(8)));

[[gnu::always_inline]] inline Mask find(const Bytes& bytes, char wanted) {
  return __builtin_bit_cast(Mask, __builtin_convertvector(bytes == static_cast<signed char>(wanted), Flags));
}

constexpr std::uint32_t countOf(Mask mask) { return static_cast<std::uint32_t>(std::popcount(mask)); }
/// The bits below the lowest that is set; all of them if none is.
constexpr Mask below(Mask mask) { return ~mask & (mask - 1); }
/// The bits of the block at `base` that lie before `position`.
constexpr Mask before(std::uint32_t position, std::uint32_t base) {
  if (position <= base) return 0;
  return position - base >= kBlock ? ~Mask{0} : (Mask{1} << (position - base)) - 1;
}

/// For each byte, the numbers of its set bits.
constexpr auto kSetBits = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    std::size_t count = 0;
    for (std::uint8_t bit = 0; bit < 8; ++bit) {
      if (((byte >> bit) & 1) != 0) table[byte][count++] = bit;
    }
  }
  return table;
}();

/// Writes the positions of the set bits, and up to 16 items of rubbish after them.
using Flatten = void (*)(Mask mask, std::uint32_t base, std::uint32_t* out);

/// For few bits. With more, the length of this loop would be mispredicted in most blocks, so the others have no branch.
[[gnu::always_inline]] inline void flattenByBits(Mask mask, std::uint32_t base, std::uint32_t* out) {
  do {
#pragma unroll
    for (int i = 0; i < 4; ++i, mask &= mask - 1) *out++ = base + std::countr_zero(mask);
  } while (mask != 0);
}

[[gnu::target("avx512f")]] inline void flattenByCompress(Mask mask, std::uint32_t base, std::uint32_t* out) {
  using Lanes = std::uint32_t __attribute__((ext_vector_type(16)));
  Lanes positions = Lanes{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} + base;
#pragma unroll
  for (std::uint32_t shift = 0; shift < kBlock; shift += 16, positions += 16) {
    const auto part = static_cast<__mmask16>(mask >> shift);
    const auto all = __builtin_bit_cast(__m512i, positions);
    _mm512_storeu_si512(out, _mm512_mask_compress_epi32(all, part, all));
    out += countOf(part);
  }
}

[[gnu::always_inline]] inline void flattenByTable(Mask mask, std::uint32_t base, std::uint32_t* out) {
  Positions origin = base;
#pragma unroll
  for (std::uint32_t shift = 0; shift < kBlock; shift += 8) {
    const Mask byte = (mask >> shift) & 0xFF;
    const Positions positions =
        origin + __builtin_convertvector(__builtin_bit_cast(Offsets, kSetBits[byte]), Positions);
    std::memcpy(out, &positions, sizeof positions);
    out += countOf(byte);
    origin += 8;
  }
}

struct BlockMasks {
  Mask newlines;
  /// Separators and newlines.
  Mask fieldEnds;
  Mask quotes;
  Mask returns;
  Mask quotedNewlines = 0;
  Mask escapedFieldEnds = 0;
  Mask plainQuotes = 0;
  Mask faults = 0;
};

/// Follows quoted fields from block to block.
class QuoteTracker {
 public:
  explicit QuoteTracker(bool startsInQuotes) : inside_(startsInQuotes ? ~Mask{0} : 0) {}

  /// If not, a block without quotes need not be shown to it.
  [[nodiscard]] bool isBusy() const { return (inside_ | afterClosing_ | inEscapedField_) != 0; }

  /// Takes what is quoted out of the masks. `startsField` is 1 if a field ended just before the block.
  [[gnu::always_inline]] void apply(BlockMasks& block, Mask startsField) {
    const Mask fieldStarts = (block.fieldEnds << 1) | startsField;
    Mask quotes = block.quotes;
    Mask inside = 0;
    Mask afterClosing = 0;
    // Parity takes every quote to open or close. That is right up to the first that would open in the middle of a
    // field, which is plain text.
    while (true) {
      inside = runningParity(quotes) ^ inside_;
      afterClosing = ((quotes & ~inside) << 1) | afterClosing_;
      const Mask plain = quotes & inside & ~(fieldStarts | afterClosing);
      if (plain == 0) [[likely]]
        break;
      quotes ^= plain & -plain;
    }
    block.plainQuotes = block.quotes ^ quotes;
    block.faults = afterClosing & ~(block.fieldEnds | block.returns | quotes);
    block.quotedNewlines = block.newlines & inside;
    block.newlines &= ~inside;
    block.fieldEnds &= ~inside;
    block.returns &= ~inside;

    // Adding a bit within a field carries it up to the field's end.
    const Mask escapes = afterClosing & quotes;
    block.escapedFieldEnds =
        __builtin_addcll(~block.fieldEnds, escapes, inEscapedField_, &inEscapedField_) & block.fieldEnds;
    afterClosing_ = (quotes & ~inside) >> 63;
    inside_ = -(inside >> 63);
  }

 private:
  Mask inside_;
  Mask afterClosing_ = 0;
  unsigned long long inEscapedField_ = 0;
};

template <Flatten FlattenMany>
class Scanner {
 public:
  [[gnu::always_inline]] Scanner(const Dialect& dialect, const ScanRequest& request)
      : request_(request),
        separator_(dialect.separator),
        quote_(dialect.quote.value_or('\0')),
        quotesCount_(dialect.quote ? ~Mask{0} : 0),
        loneReturnsCount_(dialect.allowsLoneReturns ? 0 : ~Mask{0}),
        quoting_(request.startsInQuotes),
        scan_{.recordsEnd = request.begin} {}

  [[gnu::always_inline]] Scan run() {
    const std::uint32_t lastSafe = std::min(request_.goal, request_.end);
    Bytes allBytes = 0;
    for (std::uint32_t base = request_.begin;; base += kBlock) {
      Bytes bytes;
      std::memcpy(&bytes, request_.text + base, sizeof bytes);
      allBytes |= bytes;
      BlockMasks block = classify(bytes);
      const bool isLast = (block.faults != 0 || base + kBlock >= lastSafe) && cutAtStop(block, base);
      record(block, base);
      if (isLast) break;
    }
    scan_.features.nonAscii = __builtin_reduce_or(allBytes) < 0;
    scan_.hasPlainQuotes = plainQuotes_ != 0;
    return scan_;
  }

 private:
  [[gnu::always_inline]] BlockMasks classify(const Bytes& bytes) {
    const Mask newlines = find(bytes, '\n');
    BlockMasks block{.newlines = newlines,
                     .fieldEnds = newlines | find(bytes, separator_),
                     .quotes = find(bytes, quote_) & quotesCount_,
                     .returns = find(bytes, '\r')};
    if (block.quotes != 0 || quoting_.isBusy()) {
      scan_.features.quotes = true;
      quoting_.apply(block, startsField_);
    }
    if ((block.returns | afterReturn_) != 0) {
      scan_.features.returns = true;
      block.faults |= ((block.returns << 1) | afterReturn_) & ~block.newlines & loneReturnsCount_;
      afterReturn_ = block.returns >> 63;
    }
    startsField_ = block.fieldEnds >> 63;
    return block;
  }

  /// If the scan stops in this block, drops what lies beyond and returns true.
  [[gnu::always_inline]] bool cutAtStop(BlockMasks& block, std::uint32_t base) {
    const Mask inText = before(request_.end, base);
    const Mask sound = below(block.faults) & inText;
    const Mask goals = block.newlines & sound & ~before(request_.goal - 1, base);
    const Mask kept = goals != 0 ? goals ^ (goals - 1) : sound;
    if (goals != 0) {
      scan_.stop = ScanStop::Goal;
    } else if (sound != inText) {
      scan_.stop = ScanStop::Malformed;
    } else if (base + kBlock < request_.end) {
      return false;
    }
    scan_.stoppedAt = base + countOf(kept);
    block.newlines &= kept;
    block.fieldEnds &= kept;
    block.quotedNewlines &= kept;
    block.escapedFieldEnds &= kept;
    block.plainQuotes &= kept;
    return true;
  }

  [[gnu::always_inline]] void record(const BlockMasks& block, std::uint32_t base) {
    if (request_.fieldEnds != nullptr) {
      std::uint32_t* out = request_.fieldEnds + scan_.fields;
      constexpr std::uint32_t kLongField = 32;
      if (scan_.fields < (base - request_.begin) / kLongField) {
        flattenByBits(block.fieldEnds, base, out);
      } else {
        FlattenMany(block.fieldEnds, base, out);
      }
      for (Mask rest = block.escapedFieldEnds; rest != 0; rest &= rest - 1)
        out[countOf(block.fieldEnds & below(rest))] |= kHasEscapes;
    }
    scan_.fields += countOf(block.fieldEnds);
    scan_.records += countOf(block.newlines);
    scan_.quotedNewlines += countOf(block.quotedNewlines);
    plainQuotes_ |= block.plainQuotes;
    const std::uint32_t pastLastNewline = base + static_cast<std::uint32_t>(std::bit_width(block.newlines));
    scan_.recordsEnd = block.newlines != 0 ? pastLastNewline : scan_.recordsEnd;
  }

  ScanRequest request_;
  char separator_;
  char quote_;
  Mask quotesCount_;
  Mask loneReturnsCount_;
  QuoteTracker quoting_;
  Mask startsField_ = 1;
  Mask afterReturn_ = 0;
  Mask plainQuotes_ = 0;
  Scan scan_;
};

// Without a tuning of their own these would inherit that of x86-64-v2, which splits each wide load and store in two.
[[gnu::target("arch=x86-64-v4,tune=icelake-server"), clang::min_vector_width(512)]] Scan scanV4(
    const Dialect& dialect, const ScanRequest& request) {
  return Scanner<flattenByCompress>(dialect, request).run();
}

[[gnu::target("arch=x86-64-v3,tune=skylake")]] Scan scanV3(const Dialect& dialect, const ScanRequest& request) {
  return Scanner<flattenByTable>(dialect, request).run();
}

Scan scanV2(const Dialect& dialect, const ScanRequest& request) {
  return Scanner<flattenByTable>(dialect, request).run();
}

ScanFunction fastestScan() {
  // Processors from before VBMI2 slow their clock after any 512-bit instruction, which costs a job a quarter.
  const bool avoidsAvx512 = !__builtin_cpu_supports("avx512vbmi2") || std::getenv("MILLRACE_NO_AVX512") != nullptr;
  const ScanFunction widest = supportedScans().back();
  return widest == scanV4 && avoidsAvx512 ? scanV3 : widest;
}

}  // namespace

std::span<const ScanFunction> supportedScans() {
  static constexpr std::array<ScanFunction, 3> kAll = {scanV2, scanV3, scanV4};
  if (__builtin_cpu_supports("x86-64-v4")) return kAll;
  return std::span(kAll).first(__builtin_cpu_supports("x86-64-v3") ? 2 : 1);
}

Scan scanText(const Dialect& dialect, const ScanRequest& request) {
  if (dialect.framing == Framing::JsonObjects) return scanJsonObjects(request);
  if (dialect.framing == Framing::BsonDocuments) return scanBsonDocuments(request);
  static const ScanFunction scan = fastestScan();
  return scan(dialect, request);
}

std::uint32_t guessRecordStart(const Dialect& dialect, const char* text, std::uint32_t lineStart, std::uint32_t end) {
  // The line starts either outside quotes or inside them. The two readings part at the next quote, and the wrong one
  // soon finds quotes where a writer of CSV would not put them.
  const std::string_view all(text, end);
  const std::size_t found = dialect.quote ? all.find(*dialect.quote, lineStart) : std::string_view::npos;
  if (found == std::string_view::npos) return lineStart;
  const auto quote = static_cast<std::uint32_t>(found);

  const Scan outside = scanText(dialect, {.text = text, .begin = quote - 1, .goal = quote + 1, .end = end});
  if (outside.stop == ScanStop::Goal && !outside.hasPlainQuotes) return lineStart;
  const Scan inside =
      scanText(dialect, {.text = text, .begin = quote, .goal = quote + 1, .end = end, .startsInQuotes = true});
  return inside.stop == ScanStop::Goal ? inside.recordsEnd : lineStart;
}

}  // namespace millrace::rt
