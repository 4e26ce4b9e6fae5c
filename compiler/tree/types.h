#pragma once

// Types are interned: two are the same exactly when their pointers are equal.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace millrace {

struct TypeInfo;
using Type = const TypeInfo*;

enum class Kind : std::uint8_t {
  /// Of an expression that was already reported. It fits everywhere, so one mistake gives one message.
  Error,
  /// Has no values: the result of `fail`, the items of `[]`. The type of `null` is an optional Never.
  Never,
  /// Of a statement.
  Unit,
  Bool,
  Int,
  Float,
  /// A whole number of units, each a tenth to the power of the type's scale.
  Decimal,
  /// Days since 1970-01-01.
  Date,
  /// Microseconds since 1970-01-01, in UTC.
  Timestamp,
  String,
  Optional,
  List,
  Set,
  Dict,
  /// A tuple is a record without names.
  Record,
  /// A reducer's `rows`. Like a Table, it is never stored in a variable of its own.
  Rows,
  Table,
  /// In a signature: a type parameter, and `each[T]`.
  Parameter,
  Each,
};

struct TypeInfo {
  Kind kind;
  std::vector<Type> parts;
  std::vector<std::string> names;
  /// A decimal's places.
  int scale = 0;
  /// How many types it is made of when written out, itself included. Interning sets this.
  std::size_t weight = 1;

  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  /// An int or a float, on which the machine itself does arithmetic.
  [[nodiscard]] bool isNumber() const { return is(Kind::Int) || is(Kind::Float); }
  /// A number or a decimal.
  [[nodiscard]] bool isNumeric() const { return isNumber() || is(Kind::Decimal); }
  [[nodiscard]] bool isTime() const { return is(Kind::Date) || is(Kind::Timestamp); }
  /// Held as an int64, and compared, hashed and encoded as one.
  [[nodiscard]] bool isWord() const { return is(Kind::Int) || isTime(); }
  /// Of fixed size, and written as a word or a number.
  [[nodiscard]] bool isScalar() const { return is(Kind::Bool) || isNumeric() || isTime(); }
  [[nodiscard]] bool isContainer() const { return is(Kind::List) || is(Kind::Set) || is(Kind::Dict); }
  /// A container or a record, or an optional one.
  [[nodiscard]] bool isNested() const {
    return is(Kind::Optional) ? item()->isNested() : isContainer() || is(Kind::Record);
  }
  [[nodiscard]] bool isTuple() const { return is(Kind::Record) && names.size() != parts.size(); }
  /// What an optional, a list, a set, rows or a table holds, or a dict's key.
  [[nodiscard]] Type item() const { return parts.front(); }
  [[nodiscard]] std::optional<std::size_t> fieldIndex(std::string_view name) const;
  /// True of this type or any inside it.
  [[nodiscard]] bool contains(Kind other) const;
  [[nodiscard]] bool holdsContainer() const {
    return contains(Kind::List) || contains(Kind::Set) || contains(Kind::Dict);
  }

  auto operator<=>(const TypeInfo&) const = default;
};

namespace types {

Type intern(TypeInfo info);
inline Type plain(Kind kind) { return intern({.kind = kind}); }
inline Type error() { return plain(Kind::Error); }
inline Type never() { return plain(Kind::Never); }
inline Type unit() { return plain(Kind::Unit); }
inline Type boolean() { return plain(Kind::Bool); }
inline Type integer() { return plain(Kind::Int); }
inline Type real() { return plain(Kind::Float); }
inline Type decimal(int scale) { return intern({.kind = Kind::Decimal, .scale = scale}); }
inline Type date() { return plain(Kind::Date); }
inline Type timestamp() { return plain(Kind::Timestamp); }
inline Type string() { return plain(Kind::String); }
/// A type made of others is Error if any of them is.
Type of(Kind kind, std::vector<Type> parts, std::vector<std::string> names = {});
/// `T??` is `T?`.
Type optional(Type type);
inline Type null() { return optional(never()); }
inline Type list(Type item) { return of(Kind::List, {item}); }
inline Type tuple(std::vector<Type> parts) { return of(Kind::Record, std::move(parts)); }

/// `T` of `T?`, and any other type itself.
inline Type present(Type type) { return type->is(Kind::Optional) ? type->item() : type; }
/// What a container stores: an item, or a dict's (key, value).
Type entry(Type container);
/// The record of some of a record's fields.
Type project(Type record, const std::vector<std::size_t>& fields);

/// A row's field of this name stands for a run of columns that are found in the data. No text can start so.
inline constexpr std::string_view kOpenPrefix = "\xFF";
inline bool isOpen(std::string_view field) { return field.starts_with(kOpenPrefix); }
bool hasOpenColumns(Type row);

/// Whether values hold references that are counted.
bool isCounted(Type type);
/// Whether values can be sorted, and so be keys of a shuffle.
bool isOrdered(Type type);
/// Whether a variable can hold it.
bool isValue(Type type);

/// As a script would write it.
std::string spell(Type type);

}  // namespace types
}  // namespace millrace
