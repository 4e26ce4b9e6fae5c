#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/abi/shape.h"
#include "runtime/plugins/mongodb/document.h"

namespace millrace::rt::mongo {

/// ObjectIds that ascend, from after any that an earlier job made.
class IdMaker {
 public:
  IdMaker();

  [[nodiscard]] bson_oid_t next() { return at(count_++); }
  /// All that it makes are from the first up to the second, and it is very unlikely that any other is.
  [[nodiscard]] std::pair<bson_oid_t, bson_oid_t> range() const { return {at(0), at(std::uint64_t{1} << 36)}; }

 private:
  [[nodiscard]] bson_oid_t at(std::uint64_t number) const;

  std::uint32_t seconds_;
  std::uint64_t first_;
  std::uint64_t count_ = 0;
};

/// Makes documents of records. Throws JobError for a row that MongoDB cannot hold unchanged.
class RowEncoder {
 public:
  /// `ids` gives one to rows that have no `_id`, unless it is null. With `hasObjectIds`, an `_id` of 24 hexadecimal
  /// digits is one.
  RowEncoder(std::span<const Shape> columns, IdMaker* ids, bool hasObjectIds);

  void append(const char* record, std::string& documents);

 private:
  std::int64_t takeMillis(const Shape& time, const char*& cursor) const;
  void put(bson_t& to, std::string_view name, const Shape& shape, const char*& cursor) const;
  void putParts(bson_t& to, const Shape& shape, const char*& cursor) const;
  [[noreturn]] void refuse(const std::string& fact) const;

  std::vector<Shape> columns_;
  IdMaker* ids_;
  bool hasObjectIds_;
  Document document_;
  std::int64_t rowCount_ = 0;
  const Shape* column_ = nullptr;
};

}  // namespace millrace::rt::mongo
