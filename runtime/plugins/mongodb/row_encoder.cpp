#include "runtime/plugins/mongodb/row_encoder.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <random>

#include "runtime/shuffle/codec.h"
#include "runtime/shuffle/record.h"
#include "runtime/time/time_text.h"
#include "runtime/values/decimal_text.h"
#include "runtime/values/write_number.h"

namespace millrace::rt::mongo {
namespace {

using Kind = Shape::Kind;

constexpr std::uint32_t kMostDocumentBytes = 16 << 20;
constexpr std::int64_t kMicrosPerMilli = 1000;

/// As JSON spells it. Nothing if it has no spelling.
std::optional<std::string> takeKey(const Shape& key, const char*& cursor) {
  if (key.isOptional && rt_get_byte(cursor) != 0) return std::nullopt;
  std::array<char, kMaxNumberBytes + kPadding> room{};
  const auto upTo = [&](const char* end) { return std::string(room.cbegin(), end); };
  switch (key.kind) {
    case Kind::String: return std::string(rt_get_text(cursor).view());
    case Kind::Bool: return upTo(rt_write_bool(room.data(), rt_get_byte(cursor) != 0));
    case Kind::Int: return upTo(rt_write_int(room.data(), rt_get_int(cursor)));
    case Kind::Float: return upTo(rt_write_float(room.data(), rt_get_float(cursor)));
    case Kind::Date: return upTo(rt_write_date(room.data(), rt_get_int(cursor)));
    case Kind::Timestamp: return upTo(rt_write_timestamp(room.data(), rt_get_int(cursor)));
    case Kind::Decimal: return showDecimal(rt_get_decimal(cursor), key.scale);
    default: return std::nullopt;
  }
}

bool isObjectId(std::string_view text) {
  return text.size() == 2 * sizeof(bson_oid_t) && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

// Microseconds take the top 20 bits after the seconds, and the rest start at random.
IdMaker::IdMaker() {
  const auto micros =
      std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::system_clock::now().time_since_epoch())
          .count();
  std::random_device random;
  seconds_ = static_cast<std::uint32_t>(micros / calendar::kSecond);
  first_ = (static_cast<std::uint64_t>(micros % calendar::kSecond) << 44) +
           std::uniform_int_distribution<std::uint64_t>(0, std::uint64_t{1} << 43)(random);
}

bson_oid_t IdMaker::at(std::uint64_t number) const {
  bson_oid_t id{};
  bytes::store(bytes::store(reinterpret_cast<char*>(&id), std::byteswap(seconds_)), std::byteswap(first_ + number));
  return id;
}

RowEncoder::RowEncoder(std::span<const Shape> columns, IdMaker* ids, bool hasObjectIds)
    : columns_(std::from_range, columns),
      ids_(std::ranges::contains(columns, "_id", &Shape::name) ? nullptr : ids),
      hasObjectIds_(hasObjectIds) {}

void RowEncoder::refuse(const std::string& fact) const {
  throw JobError("MongoDB cannot hold row " + std::to_string(rowCount_) + ": " +
                 (column_ == nullptr ? "" : "`" + printable(column_->name) + "` ") + fact);
}

void RowEncoder::append(const char* record, std::string& documents) {
  bson_t& to = *document_.get();
  bson_reinit(&to);
  ++rowCount_;
  if (ids_ != nullptr) document_.add("_id", ids_->next());
  const char* cursor = rt_record_payload(record);
  for (const Shape& column : columns_) {
    column_ = &column;
    put(to, column.name, column, cursor);
  }
  column_ = nullptr;
  if (to.len > kMostDocumentBytes)
    refuse("it takes " + std::to_string(to.len) + " bytes, and the limit for a document is 16 MiB");
  documents += document_.bytes();
}

std::int64_t RowEncoder::takeMillis(const Shape& time, const char*& cursor) const {
  const std::int64_t micros = rt_get_int(cursor) * (time.is(Kind::Date) ? calendar::kDay : 1);
  if (micros % kMicrosPerMilli != 0)
    refuse("has a time that is finer than milliseconds\nhelp: `truncate` it, or write it as a `string`");
  return micros / kMicrosPerMilli;
}

void RowEncoder::put(bson_t& to, std::string_view name, const Shape& shape, const char*& cursor) const {
  if (name.contains('\0')) refuse("has a name with a zero byte");
  const char* key = name.begin();
  const auto size = static_cast<int>(name.size());
  bool fits = true;
  if (shape.isOptional && rt_get_byte(cursor) != 0) {
    fits = bson_append_null(&to, key, size);
  } else if (shape.is(Kind::String)) {
    const Str text = rt_get_text(cursor);
    if (bson_oid_t id{}; hasObjectIds_ && &shape == column_ && name == "_id" && isObjectId(text.view())) {
      bson_oid_init_from_string(&id, std::string(text.view()).c_str());
      fits = bson_append_oid(&to, key, size, &id);
    } else {
      fits = bson_append_utf8(&to, key, size, text.data, static_cast<int>(text.size));
    }
  } else if (shape.is(Kind::Int)) {
    fits = bson_append_int64(&to, key, size, rt_get_int(cursor));
  } else if (shape.is(Kind::Float)) {
    fits = bson_append_double(&to, key, size, rt_get_float(cursor));
  } else if (shape.is(Kind::Bool)) {
    fits = bson_append_bool(&to, key, size, rt_get_byte(cursor) != 0);
  } else if (shape.isTime()) {
    fits = bson_append_date_time(&to, key, size, takeMillis(shape, cursor));
  } else if (shape.is(Kind::Decimal)) {
    const std::string digits = showDecimal(rt_get_decimal(cursor), shape.scale);
    bson_decimal128_t number{};
    if (!bson_decimal128_from_string(digits.c_str(), &number))
      refuse("holds " + digits + ", which has more than 34 digits");
    fits = bson_append_decimal128(&to, key, size, &number);
  } else {
    const bool isArray = !shape.is(Kind::Record) && !shape.is(Kind::Dict);
    bson_t inner;
    if (!(isArray ? bson_append_array_begin : bson_append_document_begin)(&to, key, size, &inner))
      refuse("is too large");
    putParts(inner, shape, cursor);
    fits = (isArray ? bson_append_array_end : bson_append_document_end)(&to, &inner);
  }
  if (!fits) refuse("is too large");
}

void RowEncoder::putParts(bson_t& to, const Shape& shape, const char*& cursor) const {
  if (shape.kind >= Kind::Record) {
    for (std::size_t i = 0; i < shape.parts.size(); ++i)
      put(to, shape.is(Kind::Record) ? shape.parts[i].name : std::to_string(i), shape.parts[i], cursor);
    return;
  }
  for (std::size_t i = 0; rt_get_byte(cursor) != 0; ++i) {
    const std::optional<std::string> name =
        shape.is(Kind::Dict) ? takeKey(shape.parts.front(), cursor) : std::to_string(i);
    if (!name) refuse("has a dict whose key is null or nested");
    put(to, *name, shape.parts.back(), cursor);
  }
}

}  // namespace millrace::rt::mongo
