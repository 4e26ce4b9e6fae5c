#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace millrace::rt {

/// The type of a column, or of a part of one, as readers and writers know it.
struct Shape {
  enum class Kind : std::uint8_t { Bool, Int, Float, Decimal, Date, Timestamp, String, List, Set, Dict, Record, Tuple };

  /// What a `string` takes from a file, and for a guessed one, why it is no other type.
  enum class Text : std::uint8_t {
    /// Any value. One that is no JSON string gives its JSON text.
    Any,
    /// The JSON text of every value, so strings keep their quotes.
    Json,
    /// As Any, and guessed from values of several types.
    Mixed,
    /// These were guessed from strings alone, or from nothing, so any other value contradicts them.
    Strings,
    Unseen,
    /// Such as `2,5` or `1,234`.
    MarkedNumbers,
    /// Such as `03/04/2024`.
    UnclearDates,
  };

  Kind kind = Kind::String;
  bool isOptional = false;
  std::uint8_t scale = 0;
  Text text = Text::Any;
  /// Of a column or a record's field.
  std::string name;
  /// A list's or set's item, a dict's key and value, or the fields.
  std::vector<Shape> parts;

  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  [[nodiscard]] bool isNested() const { return kind > Kind::String; }
  [[nodiscard]] bool isNumeric() const { return is(Kind::Int) || is(Kind::Float) || is(Kind::Decimal); }
  [[nodiscard]] bool isTime() const { return is(Kind::Date) || is(Kind::Timestamp); }
  [[nodiscard]] bool takesOnlyStrings() const { return text >= Text::Strings; }
  bool operator==(const Shape&) const = default;
};

/// As a script would write it, such as `(id: string, tags: list[int]?)`. It is printable.
[[nodiscard]] std::string spell(const Shape& shape);
/// The same without its own `?`.
[[nodiscard]] std::string spellPresent(const Shape& shape);
/// A name as a script would write it before a colon.
[[nodiscard]] std::string spellLabel(const std::string& name);

/// The bytes in which generated code hands a shape to the runtime.
[[nodiscard]] std::string pack(const Shape& shape);
[[nodiscard]] Shape unpackShape(const char* packed);

}  // namespace millrace::rt
