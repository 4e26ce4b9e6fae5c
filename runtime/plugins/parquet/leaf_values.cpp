#include "runtime/plugins/parquet/leaf_values.h"

#include <arrow/util/float16.h>
#include <parquet/exception.h>
#include <simdutf.h>

#include <format>

#include "runtime/shuffle/bytes.h"
#include "runtime/values/write_number.h"

namespace millrace::rt::pq {

namespace {

using Kind = Shape::Kind;
using Meaning = LeafValues::Meaning;
using parquet::LogicalType;

constexpr std::int64_t kNanosPerMicro = 1000;
constexpr std::int64_t kNanosPerDay = calendar::kDay * kNanosPerMicro;

Meaning meaningOf(const parquet::ColumnDescriptor& column) {
  const LogicalType& type = *column.logical_type();
  if (type.is_decimal()) return Meaning::Decimal;
  if (type.is_date()) return Meaning::Date;
  if (type.is_timestamp() || column.physical_type() == parquet::Type::INT96) return Meaning::Timestamp;
  if (type.is_time()) return Meaning::Time;
  if (type.is_string() || type.is_enum() || type.is_JSON()) return Meaning::Text;
  if (type.is_UUID()) return Meaning::Uuid;
  if (type.is_interval()) return Meaning::Interval;
  if (type.is_float16()) return Meaning::Half;
  if (type.is_int() && !static_cast<const parquet::IntLogicalType&>(type).is_signed()) return Meaning::Unsigned;
  return column.physical_type() >= parquet::Type::BYTE_ARRAY ? Meaning::Binary : Meaning::Plain;
}

std::int64_t unitNanosOf(const LogicalType& type) {
  if (!type.is_timestamp() && !type.is_time()) return 1;
  const auto unit = type.is_time() ? static_cast<const parquet::TimeLogicalType&>(type).time_unit()
                                   : static_cast<const parquet::TimestampLogicalType&>(type).time_unit();
  if (unit == LogicalType::TimeUnit::NANOS) return 1;
  return unit == LogicalType::TimeUnit::MICROS ? kNanosPerMicro : kNanosPerMicro * 1000;
}

std::pair<std::int64_t, std::int64_t> divideDown(std::int64_t value, std::int64_t divisor) {
  const std::int64_t rest = value % divisor;
  return rest < 0 ? std::pair((value / divisor) - 1, rest + divisor) : std::pair(value / divisor, rest);
}

std::string spellClock(std::int64_t nanos) {
  constexpr std::int64_t kSecond = calendar::kSecond * kNanosPerMicro;
  const std::int64_t seconds = nanos / kSecond;
  std::string clock = std::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (nanos % kSecond == 0) return clock;
  return clock + std::format(".{:09}", nanos % kSecond).substr(0, nanos % kNanosPerMicro == 0 ? 7 : 10);
}

/// Months, days and milliseconds, as an ISO 8601 duration.
std::string spellInterval(const char* words) {
  const auto [months, days, millis] = bytes::load<std::array<std::uint32_t, 3>>(words);
  return std::format("P{}M{}DT{}.{:03}S", months, days, millis / 1000, millis % 1000);
}

/// Spark adds the epoch's Julian day to microseconds in 64 bits, which wraps in the last years of its range.
std::pair<std::int64_t, std::int64_t> daysAndNanosOf(const parquet::Int96& value) {
  const auto [micros, nanos] =
      divideDown(bytes::load<std::int64_t>(reinterpret_cast<const char*>(value.value.data())), kNanosPerMicro);
  const auto day =
      static_cast<std::uint64_t>(static_cast<std::int32_t>(value.value[2]) - parquet::kJulianToUnixEpochDays);
  const auto [days, rest] = divideDown(static_cast<std::int64_t>((day * calendar::kDay) + micros), calendar::kDay);
  return {days, (rest * kNanosPerMicro) + nanos};
}

/// Of any year, since the calendar repeats every 400.
std::string spellDay(std::int64_t days) {
  constexpr std::int64_t kCycleDays = 146'097;
  const auto [cycles, rest] = divideDown(days, kCycleDays);
  const calendar::Civil date = calendar::toCivil(rest);
  return std::format("{:04}-{:02}-{:02}", date.year + (400 * cycles), date.month, date.day);
}

}  // namespace

Shape naturalShape(const parquet::ColumnDescriptor& column) {
  switch (meaningOf(column)) {
    case Meaning::Decimal:
      if (column.type_scale() > Decimal::kDigits) throw parquet::ParquetException("a decimal has more than 38 places");
      return {.kind = Kind::Decimal, .scale = static_cast<std::uint8_t>(column.type_scale())};
    case Meaning::Date: return {.kind = Kind::Date};
    case Meaning::Timestamp: return {.kind = Kind::Timestamp};
    case Meaning::Half: return {.kind = Kind::Float};
    case Meaning::Time:
    case Meaning::Text:
    case Meaning::Binary:
    case Meaning::Base64:
    case Meaning::Interval:
    case Meaning::Uuid: return {.kind = Kind::String};
    case Meaning::Unsigned:
    case Meaning::Plain: break;
  }
  if (column.logical_type()->is_null()) return {.kind = Kind::String};
  if (column.physical_type() == parquet::Type::BOOLEAN) return {.kind = Kind::Bool};
  return {.kind = column.physical_type() >= parquet::Type::FLOAT ? Kind::Float : Kind::Int};
}

bool mayMisfit(const parquet::ColumnDescriptor& column) {
  const Meaning meaning = meaningOf(column);
  return meaning == Meaning::Date || meaning == Meaning::Timestamp ||
         (meaning == Meaning::Unsigned && column.physical_type() == parquet::Type::INT64);
}

bool isBinary(const parquet::ColumnDescriptor& column) { return meaningOf(column) == Meaning::Binary; }

LeafValues::LeafValues(const parquet::ColumnDescriptor& column, const Shape& wanted, const Spellings& spellings,
                       bool isBase64)
    : column_(column),
      wanted_(wanted),
      spellings_(spellings),
      meaning_(isBase64 ? Meaning::Base64 : meaningOf(column)),
      unitNanos_(unitNanosOf(*column.logical_type())) {
  const Shape natural = naturalShape(column);
  isNatural_ = natural.kind == wanted.kind && natural.scale == wanted.scale;
}

bool LeafValues::keepsOrder() const {
  // Before files stated each column's order, writers compared bytes and unsigned numbers as if they had a sign.
  const bool isOrderSure = column_.column_order().get_order() == parquet::ColumnOrder::TYPE_DEFINED_ORDER ||
                           (column_.physical_type() < parquet::Type::BYTE_ARRAY && meaning_ != Meaning::Unsigned);
  return isNatural_ && isOrderSure && (meaning_ == Meaning::Text || !wanted_.is(Kind::String)) &&
         column_.physical_type() != parquet::Type::INT96;
}

Cell LeafValues::misfit(std::string_view text, TextArena& arena) {
  hasMisfits_ = true;
  char* start = arena.reserve(sizeof(std::size_t) + text.size());
  arena.commit(std::ranges::copy(text, bytes::store(start, text.size())).out);
  return {.low = reinterpret_cast<std::int64_t>(start), .high = Cell::kNull};
}

CellBatch::Problem LeafValues::problemOf(Cell misfit) const {
  const char* start = reinterpret_cast<const char*>(misfit.low);
  const Str text = borrowed({start + sizeof(std::size_t), bytes::load<std::size_t>(start)});
  Shape named = wanted_;
  named.name = column_.path()->ToDotString();
  if (!simdutf::validate_utf8(text.data, text.size))
    return {.message =
                "column `" + printable(named.name) + "` holds " + showValue(text.view()) + ", which is not UTF-8"};
  CellBatch::Problem problem{.message = explainMisfit(text, named, spellings_)};
  if (spellings_.isGuessed) problem.contradiction = Contradiction(problem.message, named.name, text.view());
  return problem;
}

Cell LeafValues::fromText(std::string_view text, TextArena& arena) {
  static const Spellings kPlain;
  const bool isOwnSpelling = meaning_ != Meaning::Text && meaning_ != Meaning::Binary;
  // Under a guess, an int becomes a float only if that holds it.
  const bool isStrict = spellings_.isGuessed && wanted_.is(Kind::Float) && isOwnSpelling;
  const Str copy = borrowed(arena.copy(text));
  Cell cell{};
  const bool fits = isStrict ? parsePlainValue(copy, Kind::Float, 0, true, cell)
                             : parseValue(copy, wanted_, isOwnSpelling ? kPlain : spellings_, cell);
  return fits ? cell : misfit(text, arena);
}

Cell LeafValues::fromDecimal(__int128_t units, TextArena& arena) {
  const Decimal value = Decimal::of(static_cast<__uint128_t>(units));
  if (!decimals::isInRange(value)) return misfit("a number of more than 38 digits", arena);
  return isNatural_ ? cellOf(value) : fromText(showDecimal(value, column_.type_scale()), arena);
}

Cell LeafValues::fromInteger(__int128_t value, TextArena& arena) {
  const auto word = static_cast<std::int64_t>(value);
  if (meaning_ == Meaning::Decimal) return fromDecimal(value, arena);
  if (meaning_ == Meaning::Date)
    return isNatural_ && calendar::isDate(word) ? cellOf(word) : fromText(spellDay(word), arena);
  if (meaning_ == Meaning::Time || meaning_ == Meaning::Timestamp) {
    const auto [days, rest] = divideDown(word, kNanosPerDay / unitNanos_);
    if (meaning_ == Meaning::Timestamp) return fromInstant({.days = days, .nanos = rest * unitNanos_}, arena);
    return fromText(spellClock((rest * unitNanos_) + (days == 1 ? kNanosPerDay : 0)), arena);
  }
  return isNatural_ && word == value ? cellOf(word)
                                     : fromText(showDecimal(Decimal::of(static_cast<__uint128_t>(value)), 0), arena);
}

Cell LeafValues::fromFloat(double value, TextArena& arena) {
  if (isNatural_) return cellOf(value);
  std::array<char, kMaxNumberBytes + kPadding> room{};
  std::string_view text(room.data(), rt_write_float(room.data(), value));
  // As pandas writes ints, once a column has a null.
  if (wanted_.is(Kind::Int) && !spellings_.isGuessed && text.ends_with(".0")) text.remove_suffix(2);
  return fromText(text, arena);
}

Cell LeafValues::fromInstant(Instant instant, TextArena& arena) {
  if (calendar::isDate(instant.days)) {
    if (isNatural_ && instant.nanos % kNanosPerMicro == 0)
      return cellOf((instant.days * calendar::kDay) + (instant.nanos / kNanosPerMicro));
    if (wanted_.is(Kind::Date) && instant.nanos == 0 && !spellings_.isGuessed) return cellOf(instant.days);
  }
  return fromText(spellDay(instant.days) + "T" + spellClock(instant.nanos) + "Z", arena);
}

Cell LeafValues::fromBytes(std::string_view bytes, TextArena& arena) {
  if (meaning_ == Meaning::Half)
    return fromFloat(arrow::util::Float16::FromBits(bytes::load<std::uint16_t>(bytes.begin())).ToDouble(), arena);
  if (meaning_ == Meaning::Decimal) {
    __int128_t units = !bytes.empty() && bytes.front() < 0 ? -1 : 0;
    for (const char byte : bytes) {
      if (__builtin_mul_overflow(units, 256, &units)) return misfit("a number of more than 38 digits", arena);
      units += static_cast<unsigned char>(byte);
    }
    return fromDecimal(units, arena);
  }
  std::string spelt;
  if (meaning_ == Meaning::Uuid) {
    for (const char& byte : bytes) {
      const auto index = &byte - bytes.data();
      spelt += std::format("{}{:02x}", index >= 4 && index <= 10 && index % 2 == 0 ? "-" : "",
                           static_cast<unsigned char>(byte));
    }
    return fromText(spelt, arena);
  }
  if (meaning_ == Meaning::Interval) return fromText(spellInterval(bytes.begin()), arena);
  if (meaning_ == Meaning::Base64) {
    spelt.resize(simdutf::base64_length_from_binary(bytes.size()));
    simdutf::binary_to_base64(bytes.data(), bytes.size(), spelt.data());
    return fromText(spelt, arena);
  }
  if (!simdutf::validate_utf8(bytes.data(), bytes.size())) return misfit(bytes, arena);
  return isNatural_ ? cellOf(arena.copy(bytes)) : fromText(bytes, arena);
}

/// For values that lie as PLAIN encodes them, with sizes that are ASCII too: they are copied and checked all at once.
bool LeafValues::copyIfValid(std::span<const parquet::ByteArray> values, Cell* cells, TextArena& arena) const {
  if (!isNatural_ || !wanted_.is(Kind::String) || meaning_ == Meaning::Base64 || values.empty() ||
      values.front().ptr == nullptr)
    return false;
  const std::uint8_t* first = values.front().ptr;
  std::size_t size = 0;
  bool isPlain = true;
  for (const parquet::ByteArray& value : values) {
    isPlain &= value.len < 0x80 &&
               reinterpret_cast<std::uintptr_t>(value.ptr) == reinterpret_cast<std::uintptr_t>(first) + size;
    size += value.len + sizeof value.len;
  }
  const std::string_view all(reinterpret_cast<const char*>(first), size - sizeof(std::uint32_t));
  if (!isPlain || !simdutf::validate_utf8(all.data(), all.size())) return false;
  const char* copy = arena.copy(all).data();
  for (const parquet::ByteArray& value : values)
    *cells++ = cellOf(std::string_view(copy + (value.ptr - first), value.len));
  return true;
}

template <typename Integer>
void LeafValues::convertIntegers(std::span<const Integer> values, Cell* cells, TextArena& arena) {
  const auto each = [&](const auto& cellFor) { std::ranges::transform(values, cells, cellFor); };
  if (isNatural_ && meaning_ == Meaning::Plain) {
    each([](std::int64_t value) { return cellOf(value); });
  } else if (isNatural_ && meaning_ == Meaning::Decimal) {
    each([](std::int64_t value) { return cellOf(rt_decimal_from_int(value)); });
  } else if (isNatural_ && meaning_ == Meaning::Timestamp && unitNanos_ == kNanosPerMicro) {
    each([&](std::int64_t value) { return calendar::isTimestamp(value) ? cellOf(value) : fromInteger(value, arena); });
  } else if (meaning_ == Meaning::Unsigned) {
    each([&](std::make_unsigned_t<Integer> value) { return fromInteger(value, arena); });
  } else {
    each([&](Integer value) { return fromInteger(value, arena); });
  }
}

template <typename Physical>
void LeafValues::convert(std::span<const Physical> values, Cell* cells, TextArena& arena) {
  const auto each = [&](const auto& cellFor) { std::ranges::transform(values, cells, cellFor); };
  const auto asBytes = [](const std::uint8_t* data, std::size_t size) {
    return std::string_view(reinterpret_cast<const char*>(data), size);
  };
  if constexpr (std::is_same_v<Physical, bool>) {
    each([&](bool flag) { return isNatural_ ? cellOf(flag) : fromText(flag ? "true" : "false", arena); });
  } else if constexpr (std::is_floating_point_v<Physical>) {
    isNatural_ ? each([](double value) { return cellOf(value); })
               : each([&](double value) { return fromFloat(value, arena); });
  } else if constexpr (std::is_integral_v<Physical>) {
    convertIntegers(values, cells, arena);
  } else if constexpr (std::is_same_v<Physical, parquet::Int96>) {
    each([&](const parquet::Int96& value) {
      const auto [days, nanos] = daysAndNanosOf(value);
      return fromInstant({.days = days, .nanos = nanos}, arena);
    });
  } else if constexpr (std::is_same_v<Physical, parquet::ByteArray>) {
    if (!copyIfValid(values, cells, arena))
      each([&](const Physical& value) { return fromBytes(asBytes(value.ptr, value.len), arena); });
  } else {
    each([&](const Physical& value) {
      return fromBytes(asBytes(value.ptr, static_cast<std::size_t>(column_.type_length())), arena);
    });
  }
}

template void LeafValues::convert(std::span<const bool>, Cell*, TextArena&);
template void LeafValues::convert(std::span<const std::int32_t>, Cell*, TextArena&);
template void LeafValues::convert(std::span<const std::int64_t>, Cell*, TextArena&);
template void LeafValues::convert(std::span<const parquet::Int96>, Cell*, TextArena&);
template void LeafValues::convert(std::span<const float>, Cell*, TextArena&);
template void LeafValues::convert(std::span<const double>, Cell*, TextArena&);
template void LeafValues::convert(std::span<const parquet::ByteArray>, Cell*, TextArena&);
template void LeafValues::convert(std::span<const parquet::FixedLenByteArray>, Cell*, TextArena&);

}  // namespace millrace::rt::pq
