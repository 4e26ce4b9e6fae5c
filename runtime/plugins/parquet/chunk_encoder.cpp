#include "runtime/plugins/parquet/chunk_encoder.h"

#include <parquet/exception.h>
#include <parquet/schema.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>

#include "runtime/columns/cell.h"
#include "runtime/values/text.h"

namespace millrace::rt::pq {

namespace {

using Type = parquet::Type;

constexpr std::size_t kFirstSlots = 1024;
constexpr std::size_t kMostDictionaryBytes = std::size_t{1} << 20;
constexpr std::size_t kMostBoundBytes = 256;
constexpr std::size_t kSizeBytes = sizeof(std::uint32_t);

std::size_t widthOf(const parquet::ColumnDescriptor& column) {
  if (column.physical_type() == Type::BYTE_ARRAY) return 0;
  return column.physical_type() == Type::FIXED_LEN_BYTE_ARRAY ? column.type_length()
                                                              : parquet::GetTypeByteSize(column.physical_type());
}

char* putVarint(char* out, std::size_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out = static_cast<char>(value);
  return out + 1;
}

/// Eight values take `bits` bytes, and the last eight are filled out with zeros.
template <typename Value>
char* putPacked(char* out, std::span<const Value> values, int bits) {
  char* end = out + ((values.size() + 7) / 8 * bits);
  std::uint64_t pending = 0;
  int pendingBits = 0;
  for (const Value value : values) {
    pending |= static_cast<std::uint64_t>(value) << pendingBits;
    pendingBits += bits;
    bytes::store(out, pending);
    out += pendingBits / 8;
    pending >>= pendingBits & ~7;
    pendingBits %= 8;
  }
  bytes::store(bytes::store(out, pending), std::array<char, bytes::kChunk>{});
  return end;
}

/// The format's mix of runs and packed bits, as just one of either. Compression finds any other runs.
template <typename Value>
char* putHybrid(char* out, std::span<const Value> values, int bits) {
  if (values.empty()) return out;
  if (std::memcmp(values.data(), values.data() + 1, values.size_bytes() - sizeof(Value)) != 0)
    return putPacked(putVarint(out, (2 * ((values.size() + 7) / 8)) + 1), values, bits);
  out = putVarint(out, 2 * values.size());
  bytes::store(out, static_cast<std::uint32_t>(values.front()));
  return out + ((bits + 7) / 8);
}

char* putLevels(char* out, std::span<const std::int16_t> levels, std::int16_t greatest) {
  if (greatest == 0) return out;
  char* end = putHybrid(out + kSizeBytes, levels, std::bit_width(static_cast<unsigned>(greatest)));
  bytes::store(out, static_cast<std::uint32_t>(end - out - kSizeBytes));
  return end;
}

/// Most strings differ in their first word.
struct TextKey {
  explicit TextKey(std::string_view encoded)
      : text(encoded.substr(kSizeBytes)),
        head(text.size() >= bytes::kWord ? bytes::loadOrdered(text.begin()) : headOf(text)) {}

  static std::uint64_t headOf(std::string_view text) {
    return std::byteswap(bytes::load<std::uint64_t>(text.begin()) &
                         bytes::load<std::uint64_t>(bytes::leadingMask(text.size())));
  }
  bool operator<(const TextKey& other) const { return head != other.head ? head < other.head : text < other.text; }

  std::string_view text;
  std::uint64_t head;
};

}  // namespace

ChunkEncoder::ChunkEncoder(const parquet::ColumnDescriptor& column)
    : column_(column),
      width_(widthOf(column)),
      usesDictionary_(column.physical_type() != Type::BOOLEAN),
      slots_(kFirstSlots) {}

void ChunkEncoder::growLevels() {
  entryRoom_ = (2 * entryCount_) + kPadding;
  definitions_.reserve(entryRoom_, entryCount_);
  repetitions_.reserve(entryRoom_, entryCount_);
}

void ChunkEncoder::growValues(std::size_t more) {
  if (valueBytes_ + more > Str::kMaxSize / 2)
    throw JobError("a row is too large for a page of Parquet, whose limit here is 1 GiB");
  valueRoom_ = (2 * valueBytes_) + more + kPadding;
  values_.reserve(valueRoom_, valueBytes_);
}

template <typename Visit>
void ChunkEncoder::forEachValue(std::string_view values, const Visit& visit) const {
  while (!values.empty()) {
    const std::string_view value = firstOf(values);
    visit(value);
    values.remove_prefix(value.size());
  }
}

[[gnu::always_inline]] inline std::size_t ChunkEncoder::slotOf(std::string_view value) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t slot = rt_hash_str(borrowed(value)) & mask;; slot = (slot + 1) & mask) {
    const std::uint32_t code = slots_[slot];
    if (code == 0) return slot;
    const std::uint32_t start = starts_[code - 1];
    if (starts_[code] - start == value.size() &&
        bytes::mismatch(distinct_.data() + start, value.data(), value.size()) >= value.size())
      return slot;
  }
}

std::uint32_t ChunkEncoder::addToDictionary(std::string_view value, std::size_t slot) {
  const std::size_t used = starts_.back();
  std::ranges::copy(value, distinct_.reserve(used + value.size(), used) + used);
  const auto count = static_cast<std::uint32_t>(starts_.size());
  starts_.push_back(static_cast<std::uint32_t>(used + value.size()));
  slots_[slot] = count;
  if (4 * count > slots_.size()) {
    slots_.assign(4 * slots_.size(), 0);
    std::uint32_t code = 0;
    forEachValue({distinct_.data(), starts_.back()}, [&](std::string_view each) { slots_[slotOf(each)] = ++code; });
  }
  return count;
}

bool ChunkEncoder::lookUpValues() {
  const std::size_t known = starts_.size();
  std::uint32_t* code = codes_.reserve(valueCount_);
  forEachValue(values(), [&](std::string_view value) {
    const std::size_t slot = slotOf(value);
    *code++ = (slots_[slot] != 0 ? slots_[slot] : addToDictionary(value, slot)) - 1;
  });
  usesDictionary_ =
      starts_.back() <= kMostDictionaryBytes && (known > 1 || 4 * (starts_.size() - 1) <= 3 * valueCount_);
  if (!usesDictionary_) starts_.resize(known);
  return usesDictionary_;
}

template <typename Key>
void ChunkEncoder::widenBounds(std::string_view values, const Key& keyOf) {
  if (values.empty()) return;
  // Keys are loaded by the word.
  const PaddedText leastSoFar(least_);
  const PaddedText greatestSoFar(greatest_);
  std::string_view least = least_.empty() ? firstOf(values) : leastSoFar.str().view();
  std::string_view greatest = least_.empty() ? least : greatestSoFar.str().view();
  auto leastKey = keyOf(least);
  auto greatestKey = keyOf(greatest);
  forEachValue(values, [&](std::string_view value) {
    const auto key = keyOf(value);
    if constexpr (std::is_floating_point_v<decltype(key)>) hasNan_ = hasNan_ || std::isnan(key);
    if (key < leastKey) std::tie(leastKey, least) = std::pair(key, value);
    if (greatestKey < key) std::tie(greatestKey, greatest) = std::pair(key, value);
  });
  least_ = least;
  greatest_ = greatest;
}

void ChunkEncoder::widenBounds(std::string_view values) {
  const auto as = [&]<typename Value>(Value) {
    widenBounds(values, [](std::string_view value) { return bytes::load<Value>(value.begin()); });
  };
  const Type::type type = column_.physical_type();
  if (type == Type::BOOLEAN) as(std::uint8_t{});
  if (type == Type::INT32) as(std::int32_t{});
  if (type == Type::INT64) as(std::int64_t{});
  if (type == Type::DOUBLE) as(double{});
  if (type == Type::BYTE_ARRAY) widenBounds(values, [](std::string_view value) { return TextKey(value); });
  if (type == Type::FIXED_LEN_BYTE_ARRAY)
    widenBounds(values, [](std::string_view value) { return std::byteswap(bytes::load<__int128_t>(value.begin())); });
}

void ChunkEncoder::endPage(PageRoom& room) {
  Buffer<char>& plain = room.plain;
  plain.reserve((2 * sizeof(std::uint32_t) * entryCount_) + valueBytes_ + (4 * kPadding));
  char* out = putLevels(plain.data(), {repetitions_.data(), entryCount_}, column_.max_repetition_level());
  out = putLevels(out, {definitions_.data(), entryCount_}, column_.max_definition_level());

  usesDictionary_ = usesDictionary_ && (valueCount_ != 0 || starts_.size() > 1) && lookUpValues();
  if (usesDictionary_) {
    const int bits = std::max(std::bit_width(starts_.size() - 2), 1);
    out = putHybrid(rt_put_byte(out, bits), std::span<const std::uint32_t>(codes_.data(), valueCount_), bits);
  } else {
    widenBounds(values());
    out = column_.physical_type() == Type::BOOLEAN ? putPacked(out, std::span(values()), 1)
                                                   : std::ranges::copy(values(), out).out;
  }

  const std::int64_t size = out - plain.data();
  const auto* input = reinterpret_cast<const std::uint8_t*>(plain.data());
  const std::int64_t most = room.codec->MaxCompressedLen(size, input);
  std::uint8_t* packed = room.packed.reserve(static_cast<std::size_t>(most));
  PARQUET_ASSIGN_OR_THROW(const std::int64_t packedSize, room.codec->Compress(size, input, most, packed));
  chunk_.pages.push_back({.bytes = {reinterpret_cast<const char*>(packed), static_cast<std::size_t>(packedSize)},
                          .size = static_cast<std::int32_t>(size),
                          .entryCount = static_cast<std::int32_t>(entryCount_),
                          .usesDictionary = usesDictionary_});
  nullCount_ += static_cast<std::int64_t>(entryCount_ - valueCount_);
  entryCount_ = valueCount_ = valueBytes_ = 0;
}

EncodedChunk ChunkEncoder::endChunk() {
  const std::string_view dictionary(distinct_.data(), starts_.back());
  widenBounds(dictionary);
  chunk_.dictionary = dictionary;
  chunk_.dictionarySize = static_cast<std::int32_t>(starts_.size() - 1);
  chunk_.statistics.set_null_count(nullCount_).set_is_signed(column_.sort_order() == parquet::SortOrder::SIGNED);
  if (!hasNan_ && !least_.empty() && std::max(least_.size(), greatest_.size()) <= kMostBoundBytes) {
    // The format wants a zero at either end to stand for both zeros.
    if (column_.physical_type() == Type::DOUBLE && bytes::load<double>(least_.data()) == 0)
      bytes::store(least_.data(), -0.0);
    if (column_.physical_type() == Type::DOUBLE && bytes::load<double>(greatest_.data()) == 0)
      bytes::store(greatest_.data(), 0.0);
    const std::size_t skipped = width_ == 0 ? kSizeBytes : 0;
    chunk_.statistics.set_min(least_.substr(skipped)).set_max(greatest_.substr(skipped));
  }
  return std::move(chunk_);
}

}  // namespace millrace::rt::pq
