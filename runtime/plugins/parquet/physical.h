#pragma once

#include <parquet/exception.h>
#include <parquet/types.h>

namespace millrace::rt::pq {

/// Calls `action` with a value of the PhysicalType that `type` names.
template <typename Action>
decltype(auto) withPhysicalType(parquet::Type::type type, const Action& action) {
  switch (type) {
    case parquet::Type::BOOLEAN: return action(parquet::BooleanType());
    case parquet::Type::INT32: return action(parquet::Int32Type());
    case parquet::Type::INT64: return action(parquet::Int64Type());
    case parquet::Type::INT96: return action(parquet::Int96Type());
    case parquet::Type::FLOAT: return action(parquet::FloatType());
    case parquet::Type::DOUBLE: return action(parquet::DoubleType());
    case parquet::Type::BYTE_ARRAY: return action(parquet::ByteArrayType());
    case parquet::Type::FIXED_LEN_BYTE_ARRAY: return action(parquet::FLBAType());
    case parquet::Type::UNDEFINED: break;
  }
  throw parquet::ParquetException("a column has no type");
}

}  // namespace millrace::rt::pq
