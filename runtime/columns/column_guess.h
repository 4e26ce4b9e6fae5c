// What a column's values say of its type.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/columns/value_text.h"

namespace millrace::rt {

/// The types that could hold all the values seen so far, apart from `string`, which always can.
class FieldTypes {
 public:
  enum Bit : std::uint16_t {
    Bool = 1 << 0,
    Int = 1 << 1,
    Float = 1 << 2,
    Decimal = 1 << 3,
    Date = 1 << 4,
    Timestamp = 1 << 5,
    List = 1 << 6,
    Record = 1 << 7,
    // These are not types, but bear on what is made of the others.
    /// It is text in its file, and no other kind of JSON value.
    String = 1 << 8,
    InDateFormat = 1 << 9,
    MarkedNumber = 1 << 10,
    UnclearDate = 1 << 11,
  };

  /// Before any value has been seen.
  FieldTypes() = default;
  explicit FieldTypes(int bits) : bits_(static_cast<std::uint16_t>(bits)) {}
  /// Those that a column of this type may go on to have.
  explicit FieldTypes(const Shape& shape);

  [[nodiscard]] bool has(int anyOf) const { return (bits_ & anyOf) != 0; }
  [[nodiscard]] bool hasSeenValue() const { return bits_ != kAll; }
  [[nodiscard]] bool isText() const { return !has(String - 1); }
  /// Whether no field of delimited text can change them.
  [[nodiscard]] bool isSettled() const { return !has(~String); }
  /// The narrowest. With no value seen, it is String.
  [[nodiscard]] Shape::Kind kind() const;
  /// Whether that type would change none of the values.
  [[nodiscard]] bool fit(const Shape& shape) const;
  /// Those that hold `value` too. Spaces alone are no value.
  [[nodiscard]] FieldTypes with(Str value, const Spellings& spellings = {}) const;
  [[nodiscard]] FieldTypes operator&(FieldTypes other) const { return FieldTypes(bits_ & other.bits_); }
  bool operator==(const FieldTypes&) const = default;

 private:
  static constexpr std::uint16_t kAll = 0xFFF;

  std::uint16_t bits_ = kAll;
};

/// A value that ruled out some type.
struct Witness {
  /// Those that hold it.
  FieldTypes types;
  std::string value;
  /// "sales.csv, line 12".
  std::string place;
};

struct TooManyColumns : JobError {
  using JobError::JobError;
};

/// What is known of a column, of a part of one, or of a whole row.
class ColumnGuess {
 public:
  /// An object with more keys than this, in all its records together, is taken for a dict.
  static constexpr std::size_t kMostRecordFields = 256;
  /// More could not be compiled.
  static constexpr std::size_t kMostColumns = 9'999;

  ColumnGuess() = default;
  /// As it must have been to give `shape`.
  explicit ColumnGuess(const Shape& shape);
  /// A column whose file says what it is.
  [[nodiscard]] static ColumnGuess stated(Shape shape, std::string place);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] FieldTypes types() const { return types_; }
  [[nodiscard]] std::span<const ColumnGuess> fields() const { return fields_; }
  [[nodiscard]] const ColumnGuess* find(const std::string& name) const;
  /// Whether it and all its parts have seen a value.
  [[nodiscard]] bool isInformed() const;
  /// Why it has its type: such as `sales.csv, line 12 holds "NA"`. Requires that a value has been seen.
  [[nodiscard]] std::string reason() const;
  [[nodiscard]] Shape shape() const;
  /// Of a whole row.
  [[nodiscard]] Shape rowShape() const;

  /// Takes in a value that `types` hold. `place` is asked only if that rules some type out.
  void narrow(FieldTypes types, std::string_view value, const std::function<std::string()>& place) {
    if ((types_ & types) != types_)
      add({.types = types, .value = std::string(value.substr(0, kShownBytes)), .place = place()});
  }
  /// The same for a field of delimited text.
  void narrow(Str field, const Spellings& spellings, const std::function<std::string()>& place);
  void allowPlaces(std::int64_t count) { scale_ = std::max(scale_, count); }
  /// A list's item, or a dict's value.
  ColumnGuess& item();
  /// A record's field, which is added if it is new. Throws TooManyColumns. `likely` is its number, if it follows on
  /// from the last one asked for.
  ColumnGuess& field(std::string_view name, std::size_t& likely);
  ColumnGuess& field(std::string_view name) {
    std::size_t likely = 0;
    return field(name, likely);
  }
  /// The same, or item() once the record has become a dict.
  ColumnGuess& member(std::string_view name, std::size_t& likely);
  /// Takes in what was found in later input.
  void merge(const ColumnGuess& other);
  /// The same for whole rows.
  void mergeRow(const ColumnGuess& other);
  /// Puts the fields that `other` has first, in its order.
  void orderAs(const ColumnGuess& other);
  /// Puts a field last, in place of any of its name.
  void append(ColumnGuess column);

 private:
  static constexpr std::size_t kShownBytes = 200;

  struct NameHash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  void add(Witness witness);
  void becomeDict();
  void renumber();
  [[nodiscard]] Shape::Text whyText() const;

  std::string name_;
  FieldTypes types_;
  std::int64_t scale_ = 0;
  /// In input order.
  std::vector<Witness> witnesses_;
  std::optional<Shape> stated_;
  std::vector<ColumnGuess> fields_;
  std::unordered_map<std::string, std::size_t, NameHash, std::equal_to<>> numbers_;
  /// None or one.
  std::vector<ColumnGuess> item_;
  bool isDict_ = false;
};

/// As a script would write them: `columns=(id: string?, n: int?)`.
[[nodiscard]] inline std::string spellColumns(const Shape& row) { return "columns=" + spellPresent(row); }

}  // namespace millrace::rt
