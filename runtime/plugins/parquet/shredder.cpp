#include "runtime/plugins/parquet/shredder.h"

#include "runtime/shuffle/codec.h"
#include "runtime/shuffle/record.h"

namespace millrace::rt::pq {

namespace {

using Kind = Shape::Kind;
using parquet::LogicalType;
using parquet::Repetition;
using parquet::schema::GroupNode;
using parquet::schema::NodePtr;
using parquet::schema::NodeVector;
using parquet::schema::PrimitiveNode;

NodePtr leafFor(const Shape& shape, const std::string& name, Repetition::type repetition) {
  const auto make = [&](const std::shared_ptr<const LogicalType>& meaning, parquet::Type::type type, int length = -1) {
    return PrimitiveNode::Make(name, repetition, meaning, type, length);
  };
  if (shape.is(Kind::Bool)) return make(LogicalType::None(), parquet::Type::BOOLEAN);
  if (shape.is(Kind::Int)) return make(LogicalType::None(), parquet::Type::INT64);
  if (shape.is(Kind::Float)) return make(LogicalType::None(), parquet::Type::DOUBLE);
  if (shape.is(Kind::Date)) return make(LogicalType::Date(), parquet::Type::INT32);
  if (shape.is(Kind::Timestamp))
    return make(LogicalType::Timestamp(true, LogicalType::TimeUnit::MICROS), parquet::Type::INT64);
  if (shape.is(Kind::String)) return make(LogicalType::String(), parquet::Type::BYTE_ARRAY);
  return make(LogicalType::Decimal(Decimal::kDigits, shape.scale), parquet::Type::FIXED_LEN_BYTE_ARRAY,
              sizeof(Decimal));
}

}  // namespace

Shredder::Shredder(std::span<const Shape> columns) {
  NodeVector fields;
  for (const Shape& column : columns) fields.push_back(add(column, column.name, root_));
  schema_ = std::static_pointer_cast<GroupNode>(GroupNode::Make("schema", Repetition::REQUIRED, fields));
}

NodePtr Shredder::add(const Shape& shape, const std::string& name, Node& above, bool isKey) {
  const bool isNullable = shape.isOptional && !isKey;
  const bool isInContainer = above.kind >= Kind::List && above.kind <= Kind::Dict;
  const bool isContainer = shape.isNested() && shape.kind <= Kind::Dict;
  Node& node = above.parts.emplace_back(Node{
      .kind = shape.kind,
      .isOptional = shape.isOptional,
      .refusesNull = isKey,
      .presentLevel = static_cast<std::int16_t>(above.presentLevel + (isInContainer ? 1 : 0) + (isNullable ? 1 : 0)),
      .repetitionLevel = static_cast<std::int16_t>(above.repetitionLevel + (isContainer ? 1 : 0)),
      .firstLeaf = leafCount_});
  const Repetition::type repetition = isNullable ? Repetition::OPTIONAL : Repetition::REQUIRED;
  NodeVector parts;
  for (const Shape& part : shape.parts) {
    const bool isPartKey = shape.is(Kind::Dict) && parts.empty();
    std::string partName = shape.is(Kind::Tuple) ? "_" + std::to_string(parts.size()) : part.name;
    if (isContainer) partName = "element";
    if (shape.is(Kind::Dict)) partName = isPartKey ? "key" : "value";
    parts.push_back(add(part, partName, node, isPartKey));
  }
  if (!shape.isNested()) ++leafCount_;
  node.leafEnd = leafCount_;
  if (!shape.isNested()) return leafFor(shape, name, repetition);
  if (parts.empty()) throw JobError("Parquet cannot hold `" + printable(name) + "`, a record without fields");
  if (!isContainer) return GroupNode::Make(name, repetition, parts);
  const bool isDict = shape.is(Kind::Dict);
  return GroupNode::Make(name, repetition,
                         {GroupNode::Make(isDict ? "key_value" : "list", Repetition::REPEATED, parts)},
                         isDict ? LogicalType::Map() : LogicalType::List());
}

class Shredder::Run {
 public:
  explicit Run(std::span<ChunkEncoder> leaves) : leaves_(leaves) {}

  /// `repetition` is the level of the first entry that it gives each leaf.
  [[gnu::always_inline]] void take(const Node& node, const char*& cursor, std::int16_t repetition) {
    if (node.isOptional && rt_get_byte(cursor) != 0) {
      if (node.refusesNull) throw JobError("Parquet cannot hold a dict with a null key");
      markAll(node, static_cast<std::int16_t>(node.presentLevel - 1), repetition);
    } else if (node.kind > Kind::String) {
      takeNested(node, cursor, repetition);
    } else {
      leaves_[node.firstLeaf].mark(node.presentLevel, repetition);
      takeValue(node.kind, cursor, leaves_[node.firstLeaf]);
    }
  }

 private:
  void takeNested(const Node& node, const char*& cursor, std::int16_t repetition) {
    if (node.kind >= Kind::Record) {
      for (const Node& part : node.parts) take(part, cursor, repetition);
      return;
    }
    bool hasMore = rt_get_byte(cursor) != 0;
    if (!hasMore) markAll(node, node.presentLevel, repetition);
    for (; hasMore; hasMore = rt_get_byte(cursor) != 0, repetition = node.repetitionLevel) {
      for (const Node& part : node.parts) take(part, cursor, repetition);
    }
  }

  [[gnu::always_inline]] static void takeValue(Kind kind, const char*& cursor, ChunkEncoder& leaf) {
    if (kind == Kind::String) {
      leaf.addText(rt_get_text(cursor));
    } else if (kind == Kind::Int || kind == Kind::Timestamp) {
      leaf.add(rt_get_int(cursor));
    } else if (kind == Kind::Float) {
      leaf.add(rt_get_float(cursor));
    } else if (kind == Kind::Date) {
      leaf.add(static_cast<std::int32_t>(rt_get_int(cursor)));
    } else if (kind == Kind::Bool) {
      leaf.add(static_cast<std::uint8_t>(rt_get_byte(cursor)));
    } else {
      leaf.add(std::byteswap(rt_get_decimal(cursor).bits()));
    }
  }

  void markAll(const Node& node, std::int16_t definition, std::int16_t repetition) {
    for (std::size_t leaf = node.firstLeaf; leaf < node.leafEnd; ++leaf) leaves_[leaf].mark(definition, repetition);
  }

  std::span<ChunkEncoder> leaves_;
};

void Shredder::shred(std::string_view records, std::span<ChunkEncoder> leaves) const {
  Run run(leaves);
  forEachRecord(records, [&](const char* record) {
    const char* cursor = rt_record_payload(record);
    for (const Node& column : root_.parts) run.take(column, cursor, 0);
  });
}

}  // namespace millrace::rt::pq
