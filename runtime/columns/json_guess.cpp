#include "runtime/columns/json_guess.h"

namespace millrace::rt::json {

namespace {

using Kind = Scalar::Kind;
using enum FieldTypes::Bit;

/// A value that lies deeper is read as its JSON text.
constexpr int kDeepestGuess = 32;
/// With these, any int is a decimal too.
constexpr std::int64_t kMostPlaces = decimals::kWordDigits;

int numberTypes(Str text, FieldTypes wanted) {
  static const Spellings kStrict{.isGuessed = true};
  const FieldTypes types = (wanted & FieldTypes(Int | Float)).with(text, kStrict);
  std::int64_t whole = 0;
  const bool isWhole = types.has(Int) || (wanted.has(Decimal) && rt_parse_guessed_int(text, whole));
  return (types.has(Int) ? Int : 0) | (types.has(Float) ? Float : 0) | (isWhole ? Decimal : 0);
}

/// Among `wanted`, and perhaps others. A Reader that is made from a guess takes the values whose types hold its own.
FieldTypes typesOf(const Scalar& value, FieldTypes wanted, const Spellings& spellings) {
  const auto onlyIf = [](bool holds, int bits) { return FieldTypes(holds ? bits : 0); };
  switch (value.kind) {
    case Kind::Null: return {};
    case Kind::Bool: return FieldTypes(Bool);
    case Kind::Number: return FieldTypes(numberTypes(value.text, wanted));
    case Kind::Double: {
      double number = 0;
      return onlyIf(rt_parse_float(value.text, number), Float);
    }
    case Kind::Decimal:
      return onlyIf(parseDecimal(value.text.view(), kMostPlaces, ExtraPlaces::Refuse) &&
                        placesIn(value.text.view()) <= kMostPlaces,
                    Decimal);
    case Kind::Time: {
      std::int64_t micros = 0;
      return onlyIf(rt_parse_timestamp(value.text, micros), Timestamp);
    }
    case Kind::String: {
      // A number in quotes is text. Unlike an empty field, an empty string is a value.
      const FieldTypes possible = wanted & FieldTypes(Date | Timestamp | String | InDateFormat | UnclearDate);
      if (possible.isSettled() || value.text.view().find_first_not_of(' ') == std::string_view::npos)
        return FieldTypes(String);
      return possible.with(value.text, spellings);
    }
    case Kind::Array: return FieldTypes(List);
    case Kind::Object: return FieldTypes(Record);
  }
  std::unreachable();
}

class RecordGuesser {
 public:
  RecordGuesser(Str text, const Spellings& spellings, const std::function<std::string()>& place)
      : text_(text), spellings_(spellings), place_(place) {}

  std::int64_t members(std::int64_t at, ColumnGuess& guess, int depth) {
    std::size_t likely = 0;
    return forEachItem(text_, at, '}', [&](std::int64_t member) {
      const Scalar key = scanKey(text_, member, arena_);
      ColumnGuess& part = depth == 0 ? guess.field(key.text.view(), likely) : guess.member(key.text.view(), likely);
      return value(key.next, part, depth + 1);
    });
  }

 private:
  std::int64_t value(std::int64_t at, ColumnGuess& guess, int depth) {
    const Scalar found = scanScalar(text_, at, arena_);
    const bool isNested = found.kind >= Kind::Array;
    const FieldTypes types =
        isNested && depth > kDeepestGuess ? FieldTypes(0) : typesOf(found, guess.types(), spellings_);
    if ((guess.types() & types) != guess.types()) {
      guess.narrow(isNested ? types : typesOf(found, {}, spellings_),
                   (isNested ? scanWhole(text_, at, arena_) : found).text.view(), place_);
    }
    if (found.kind == Kind::Decimal && guess.types().has(Decimal)) guess.allowPlaces(*placesIn(found.text.view()));
    if (!isNested) return found.next;
    if (!guess.types().has(List | Record)) return skipValue(text_, at);
    if (found.kind == Kind::Object) return members(at, guess, depth);
    return forEachItem(text_, at, ']', [&](std::int64_t item) { return value(item, guess.item(), depth + 1); });
  }

  Str text_;
  const Spellings& spellings_;
  const std::function<std::string()>& place_;
  TextArena arena_;
};

}  // namespace

void guessFromRecord(Str record, ColumnGuess& row, const Spellings& spellings,
                     const std::function<std::string()>& place) {
  RecordGuesser(record, spellings, place).members(rt_json_spaces(record, 0), row, 0);
}

}  // namespace millrace::rt::json
