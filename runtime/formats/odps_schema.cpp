#include "runtime/formats/odps_schema.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <ranges>

#include "runtime/abi/error.h"
#include "runtime/storage/encoding.h"
#include "runtime/storage/path_pattern.h"
#include "runtime/values/decimal.h"

namespace millrace::rt {

namespace {

using Kind = Shape::Kind;

/// The first of each kind is the one that is written.
constexpr auto kTypes = std::to_array<std::pair<std::string_view, Kind>>({
    {"BOOLEAN", Kind::Bool},
    {"BIGINT", Kind::Int},
    {"INT", Kind::Int},
    {"SMALLINT", Kind::Int},
    {"TINYINT", Kind::Int},
    {"DOUBLE", Kind::Float},
    {"FLOAT", Kind::Float},
    {"DECIMAL", Kind::Decimal},
    {"DATE", Kind::Date},
    {"DATETIME", Kind::Timestamp},
    {"TIMESTAMP", Kind::Timestamp},
    {"TIMESTAMP_NTZ", Kind::Timestamp},
    {"STRING", Kind::String},
    {"VARCHAR", Kind::String},
    {"CHAR", Kind::String},
    {"BINARY", Kind::String},
    {"JSON", Kind::String},
    {"ARRAY", Kind::List},
    {"ARRAY", Kind::Set},
    {"MAP", Kind::Dict},
    {"STRUCT", Kind::Record},
});
constexpr std::string_view kPunctuation = ":,<>()";
constexpr std::string_view kSpaces = " \t\r";
/// Of a DECIMAL that gives none.
constexpr int kUsualScale = 18;
constexpr int kDeepest = 32;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

class FieldParser {
 public:
  FieldParser(std::string_view text, std::string place) : rest_(text), place_(std::move(place)) {}

  std::vector<Shape> all() {
    std::vector<Shape> found = trimmed(rest_).empty() ? std::vector<Shape>() : fields(0);
    if (!trimmed(rest_).empty()) refuse("a comma");
    return found;
  }

 private:
  [[noreturn]] void refuse(const std::string& expected) const {
    throw JobError(place_ + ": expected " + expected + ", but found " +
                   (rest_.empty() ? "the end of the line" : showValue(rest_)));
  }

  bool take(char mark) {
    rest_ = trimmed(rest_);
    const bool isThere = rest_.starts_with(mark);
    if (isThere) rest_.remove_prefix(1);
    return isThere;
  }
  void require(char mark) {
    if (!take(mark)) refuse("`" + std::string(1, mark) + "`");
  }

  std::string_view word() {
    const std::string_view found = rest_.substr(0, rest_.find_first_of(kPunctuation));
    rest_.remove_prefix(found.size());
    return trimmed(found);
  }

  std::vector<Shape> fields(int depth) {
    std::vector<Shape> found;
    do {
      const std::string_view name = word();
      if (name.empty()) refuse("a name");
      if (std::ranges::contains(found, name, &Shape::name))
        throw JobError(place_ + ": `" + printable(name) + "` comes twice");
      require(':');
      found.emplace_back(type(depth)).name = name;
    } while (take(','));
    return found;
  }

  std::uint8_t scale() {
    word();
    const std::string_view digits = take(',') ? word() : "0";
    int places = -1;
    std::from_chars(digits.begin(), digits.end(), places);
    if (places < 0 || places > Decimal::kDigits) refuse("a scale from 0 to 38 before this");
    require(')');
    return static_cast<std::uint8_t>(places);
  }

  Shape type(int depth) {
    const std::string_view start = rest_;
    const std::string_view name = word();
    const auto* known = std::ranges::find_if(kTypes, [&](const auto& each) {
      return std::ranges::equal(name, each.first, {}, [](unsigned char c) { return std::toupper(c); });
    });
    if (known == kTypes.end() || depth > kDeepest) {
      rest_ = start;
      refuse(depth > kDeepest ? "types nested at most 32 deep" : "a type such as STRING or BIGINT");
    }
    Shape shape{.kind = known->second, .isOptional = true};
    const std::uint8_t places = take('(') ? scale() : kUsualScale;
    if (shape.is(Kind::Decimal)) shape.scale = places;
    if (!shape.isNested()) return shape;
    require('<');
    shape.parts = shape.is(Kind::Record) ? fields(depth + 1) : std::vector{type(depth + 1)};
    if (shape.is(Kind::Dict)) {
      shape.parts.front().isOptional = false;
      require(',');
      shape.parts.push_back(type(depth + 1));
    }
    require('>');
    return shape;
  }

  std::string_view rest_;
  std::string place_;
};

std::string spellFields(std::span<const Shape> fields);

std::string spellType(const Shape& shape) {
  if (shape.is(Kind::Tuple))
    throw JobError("ODPS has no type for the tuple " + spell(shape) + "\nhelp: make it a record, with names");
  const std::string name(std::ranges::find(kTypes, shape.kind, [](const auto& each) { return each.second; })->first);
  if (shape.is(Kind::Decimal)) return name + "(38," + std::to_string(shape.scale) + ")";
  if (shape.is(Kind::Record)) return name + "<" + spellFields(shape.parts) + ">";
  if (shape.is(Kind::Dict)) return name + "<" + spellType(shape.parts[0]) + "," + spellType(shape.parts[1]) + ">";
  return shape.isNested() ? name + "<" + spellType(shape.parts[0]) + ">" : name;
}

std::string spellFields(std::span<const Shape> fields) {
  std::string text;
  for (const Shape& field : fields) {
    const std::string& name = field.name;
    if (name.empty() || name != trimmed(name) || name != printable(name) || name.contains('\\') ||
        name.find_first_of(kPunctuation) != std::string::npos)
      throw JobError(showValue(name) + " cannot be a name in an ODPS table\nhelp: `rename` it");
    text += (text.empty() ? "" : ",") + name + ":" + spellType(field);
  }
  return text;
}

}  // namespace

OdpsSchema OdpsSchema::parse(std::string_view text, const std::string& place) {
  OdpsSchema schema;
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  int number = 0;
  for (const auto part : std::views::split(text, '\n')) {
    // Java writes a colon in such a file with a backslash before it.
    std::string line(std::from_range, part | std::views::filter([](char c) { return c != '\\'; }));
    const std::string_view key = trimmed(std::string_view(line).substr(0, line.find('=')));
    ++number;
    if (!line.contains('=') || (key != "columns" && key != "partitions")) continue;
    FieldParser parser(std::string_view(line).substr(line.find('=') + 1), place + ", line " + std::to_string(number));
    (key == "columns" ? schema.columns : schema.partitions) = parser.all();
  }
  if (schema.columns.empty()) throw JobError(place + " has no line such as `columns=id:BIGINT,name:STRING`");
  return schema;
}

std::string OdpsSchema::spell(const std::string& folder) const {
  const std::filesystem::path table = plainPath(folder);
  const std::filesystem::path above = table.parent_path();
  const std::filesystem::path project = above.filename() == "__tables__" ? above.parent_path() : above;
  return "project=" + printable(project.filename().native()) + "\ntable=" + printable(table.filename().native()) +
         "\ncolumns=" + spellFields(columns) + "\n" +
         (partitions.empty() ? "" : "partitions=" + spellFields(partitions) + "\n");
}

}  // namespace millrace::rt
