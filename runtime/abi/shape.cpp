#include "runtime/abi/shape.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>
#include <utility>

#include "runtime/abi/error.h"

namespace millrace::rt {

namespace {

struct PackedHead {
  Shape::Kind kind;
  bool isOptional;
  std::uint8_t scale;
  Shape::Text text;
  std::uint32_t nameSize;
  std::uint32_t partCount;
};

Shape unpackNext(const char*& packed) {
  PackedHead head{};
  std::memcpy(&head, packed, sizeof head);
  Shape shape{.kind = head.kind,
              .isOptional = head.isOptional,
              .scale = head.scale,
              .text = head.text,
              .name = {packed + sizeof head, head.nameSize}};
  packed += sizeof head + head.nameSize;
  while (shape.parts.size() < head.partCount) shape.parts.push_back(unpackNext(packed));
  return shape;
}

}  // namespace

// A label may be a reserved word.
std::string spellLabel(const std::string& name) {
  const auto isLetter = [](char c) { return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const bool isPlain = !name.empty() && isLetter(name.front()) &&
                       std::ranges::all_of(name, [&](char c) { return isLetter(c) || (c >= '0' && c <= '9'); });
  return isPlain ? name : "`" + printable(name) + "`";
}

std::string spellPresent(const Shape& shape) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"bool", "int", "float", "decimal", "date", "timestamp", "string", "list", "set", "dict", "", ""});
  std::string name(kNames[std::to_underlying(shape.kind)]);
  if (shape.is(Shape::Kind::Decimal)) return name + "(" + std::to_string(shape.scale) + ")";
  if (!shape.isNested()) return name;
  std::string parts;
  for (const Shape& part : shape.parts) {
    if (!parts.empty()) parts += ", ";
    if (shape.is(Shape::Kind::Record)) parts += spellLabel(part.name) + ": ";
    parts += spell(part);
  }
  return name.empty() ? "(" + parts + ")" : name + "[" + parts + "]";
}

std::string spell(const Shape& shape) { return spellPresent(shape) + (shape.isOptional ? "?" : ""); }

std::string pack(const Shape& shape) {
  const PackedHead head{.kind = shape.kind,
                        .isOptional = shape.isOptional,
                        .scale = shape.scale,
                        .text = shape.text,
                        .nameSize = static_cast<std::uint32_t>(shape.name.size()),
                        .partCount = static_cast<std::uint32_t>(shape.parts.size())};
  std::string packed = std::string(reinterpret_cast<const char*>(&head), sizeof head) + shape.name;
  for (const Shape& part : shape.parts) packed += pack(part);
  return packed;
}

Shape unpackShape(const char* packed) { return unpackNext(packed); }

}  // namespace millrace::rt
