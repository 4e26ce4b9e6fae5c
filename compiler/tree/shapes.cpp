#include "compiler/tree/shapes.h"

#include <algorithm>
#include <array>
#include <utility>

namespace millrace::types {

namespace {

/// In the order of rt::Shape::Kind.
constexpr auto kKinds = std::to_array({Kind::Bool, Kind::Int, Kind::Float, Kind::Decimal, Kind::Date, Kind::Timestamp,
                                       Kind::String, Kind::List, Kind::Set, Kind::Dict, Kind::Record, Kind::Record});

}  // namespace

rt::Shape shapeOf(Type type, std::string name) {
  const Type present = types::present(type);
  rt::Shape shape{
      .isOptional = type != present, .scale = static_cast<std::uint8_t>(present->scale), .name = std::move(name)};
  if (const auto* kind = std::ranges::find(kKinds, present->kind); kind != kKinds.end())
    shape.kind = static_cast<rt::Shape::Kind>(kind - kKinds.begin());
  if (present->isTuple()) shape.kind = rt::Shape::Kind::Tuple;
  for (std::size_t i = 0; i < present->parts.size(); ++i)
    shape.parts.push_back(shapeOf(present->parts[i], i < present->names.size() ? present->names[i] : ""));
  return shape;
}

Type typeOf(const rt::Shape& shape) {
  TypeInfo info{.kind = kKinds[std::to_underlying(shape.kind)], .scale = shape.scale};
  for (const rt::Shape& part : shape.parts) {
    info.parts.push_back(typeOf(part));
    if (shape.is(rt::Shape::Kind::Record)) info.names.push_back(part.name);
  }
  const Type present = types::intern(std::move(info));
  return shape.isOptional ? types::optional(present) : present;
}

}  // namespace millrace::types
