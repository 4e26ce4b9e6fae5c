#include "runtime/formats/bson.h"

#include <array>
#include <cmath>
#include <format>

#include "runtime/columns/cell.h"
#include "runtime/json/tokens.h"
#include "runtime/json/write_float.h"
#include "runtime/shuffle/bytes.h"
#include "runtime/text/encodings.h"
#include "runtime/values/decimal_text.h"
#include "runtime/values/json_text.h"
#include "runtime/values/text_builder.h"
#include "runtime/values/write_number.h"

namespace millrace::rt {

namespace {

enum class Type : std::uint8_t {
  Double = 1,
  String = 2,
  Document = 3,
  Array = 4,
  Binary = 5,
  Undefined = 6,
  ObjectId = 7,
  Bool = 8,
  Time = 9,
  Null = 10,
  Regex = 11,
  Pointer = 12,
  Code = 13,
  Symbol = 14,
  CodeWithScope = 15,
  Int32 = 16,
  Timestamp = 17,
  Int64 = 18,
  Decimal128 = 19,
  MaxKey = 0x7F,
  MinKey = 0xFF,
};

/// IEEE 754's decimal128, with a binary coefficient.
std::string spellDecimal(std::uint64_t low, std::uint64_t high) {
  constexpr int kBias = 6176;
  constexpr int kCoefficientBits = 49;
  const std::string sign = (high >> 63) != 0 ? "-" : "";
  if (((high >> 59) & 0xF) == 0xF) return ((high >> 58) & 1) != 0 ? "NaN" : sign + "Infinity";
  // In this form the coefficient would have over 34 digits, which stands for zero.
  if (((high >> 61) & 3) == 3) return sign + "0";
  const int exponent = static_cast<int>((high >> kCoefficientBits) & 0x3FFF) - kBias;
  const Decimal coefficient{.low = low, .high = static_cast<std::int64_t>(high & lowBits(kCoefficientBits))};
  if (exponent <= 0 && exponent >= -Decimal::kDigits) return sign + showDecimal(coefficient, -exponent);
  return std::format("{}{}E{:+}", sign, showDecimal(coefficient, 0), exponent);
}

/// Gathers the many short pieces of a document, to append them at once.
class JsonText {
 public:
  JsonText(Task& task, Str& json) : task_(task), json_(json) {}

  void put(std::string_view mark) { end_ = std::ranges::copy(mark, roomFor(mark.size())).out; }
  /// `text` has padding after it.
  void putString(std::string_view text) {
    if (text.size() > kShort) {
      rt_text_append_json(task_, flushed(), borrowed(text));
    } else {
      end_ = rt_json_write_string(roomFor((kMaxJsonEscapeBytes * text.size()) + 2), borrowed(text));
    }
  }
  void putInt(std::int64_t value) { end_ = rt_write_int(roomFor(kMaxNumberBytes), value); }

  Str& flushed() {
    appendText(task_, json_, {room_.data(), std::exchange(end_, room_.data())});
    return json_;
  }

 private:
  static constexpr std::size_t kShort = 256;
  static constexpr std::size_t kRoom = 2048;

  char* roomFor(std::size_t size) {
    if (end_ + size > room_.data() + kRoom) flushed();
    return end_;
  }

  Task& task_;
  Str& json_;
  std::array<char, kRoom + kPadding> room_;
  char* end_ = room_.data();
};

class Transcriber {
 public:
  Transcriber(Task& task, JsonText& json, std::string_view bytes, int depth)
      : task_(task), json_(json), rest_(bytes), depth_(depth) {}

  void document(bool isArray) {
    if (depth_ == json::kMaxDepth) throw JobError("the document is nested more than the limit of 1000 levels");
    const auto size = take<std::uint32_t>();
    if (size <= sizeof size) refuse();
    const std::string_view members = takeBytes(size - sizeof size);
    if (members.back() != '\0') refuse();
    Transcriber inner(task_, json_, members.substr(0, members.size() - 1), depth_ + 1);
    put(isArray ? "[" : "{");
    for (bool isFirst = true; !inner.rest_.empty(); isFirst = false) {
      if (!isFirst) put(",");
      const auto type = inner.take<Type>();
      const std::string_view name = inner.takeName();
      if (!isArray) {
        putString(name);
        put(":");
      }
      inner.value(type);
    }
    put(isArray ? "]" : "}");
  }

 private:
  [[noreturn]] static void refuse() { throw JobError("the BSON document is damaged, or has been cut short"); }

  std::string_view takeBytes(std::size_t count) {
    if (count > rest_.size()) refuse();
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }
  template <typename T>
  T take() {
    return bytes::load<T>(takeBytes(sizeof(T)).begin());
  }
  /// `size` counts the zero byte at its end.
  std::string_view takeText(std::size_t size) {
    const std::string_view text = takeBytes(size);
    if (!text.ends_with('\0')) refuse();
    return text.substr(0, size - 1);
  }
  std::string_view takeName() { return takeText(rest_.find('\0') + 1); }
  std::string_view takeString() { return takeText(take<std::uint32_t>()); }

  void put(std::string_view text) { json_.put(text); }
  void putString(std::string_view text) { json_.putString(text); }
  /// Takes over `text`.
  void putMade(std::string_view before, Str text, std::string_view after) {
    put(before);
    putString(text.view());
    put(after);
    rt_str_release(task_, text);
  }
  void putObjectId() { putMade(R"({"$oid":)", toHex(task_, takeBytes(12)), "}"); }

  void putBinary() {
    constexpr std::uint8_t kHasOwnSize = 2;
    const auto size = take<std::uint32_t>();
    const auto subtype = take<std::uint8_t>();
    const std::string_view bytes = takeBytes(size).substr(subtype == kHasOwnSize ? std::min(size, 4U) : 0);
    putMade(R"({"$binary":{"base64":)", rt_base64_encode(task_, borrowed(bytes), false),
            std::format(R"(,"subType":"{:02x}"}}}})", subtype));
  }

  void value(Type type) {
    switch (type) {
      case Type::Double: rt_json_append_float(task_, json_.flushed(), take<double>()); return;
      case Type::String:
      case Type::Symbol: putString(takeString()); return;
      case Type::Document:
      case Type::Array: document(type == Type::Array); return;
      case Type::Binary: putBinary(); return;
      case Type::Undefined:
      case Type::Null: put("null"); return;
      case Type::ObjectId: putObjectId(); return;
      case Type::Bool: put(take<std::uint8_t>() != 0 ? "true" : "false"); return;
      case Type::Int32: json_.putInt(take<std::int32_t>()); return;
      case Type::Int64: json_.putInt(take<std::int64_t>()); return;
      case Type::Time:
        put(R"({"$date":)");
        json_.putInt(take<std::int64_t>());
        put("}");
        return;
      case Type::Decimal128: {
        const auto low = take<std::uint64_t>();
        put(R"({"$numberDecimal":")" + spellDecimal(low, take<std::uint64_t>()) + "\"}");
        return;
      }
      case Type::Timestamp: {
        const auto count = take<std::uint32_t>();
        put(std::format(R"({{"$timestamp":{{"t":{},"i":{}}}}})", take<std::uint32_t>(), count));
        return;
      }
      case Type::Regex:
        putMade(R"({"$regularExpression":{"pattern":)", borrowed(takeName()), ",");
        putMade(R"("options":)", borrowed(takeName()), "}}");
        return;
      case Type::Pointer:
        putMade(R"({"$dbPointer":{"$ref":)", borrowed(takeString()), R"(,"$id":)");
        putObjectId();
        put("}}");
        return;
      case Type::Code: putMade(R"({"$code":)", borrowed(takeString()), "}"); return;
      case Type::CodeWithScope:
        take<std::uint32_t>();
        putMade(R"({"$code":)", borrowed(takeString()), R"(,"$scope":)");
        document(false);
        put("}");
        return;
      case Type::MaxKey: put(R"({"$maxKey":1})"); return;
      case Type::MinKey: put(R"({"$minKey":1})"); return;
    }
    refuse();
  }

  Task& task_;
  JsonText& json_;
  std::string_view rest_;
  int depth_;
};

}  // namespace

void appendBsonAsJson(Task& task, Str& json, std::string_view document) {
  JsonText text(task, json);
  Transcriber(task, text, document, 0).document(false);
  text.flushed();
}

}  // namespace millrace::rt
