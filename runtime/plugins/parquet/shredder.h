#pragma once

#include <parquet/schema.h>

#include <span>
#include <vector>

#include "runtime/abi/shape.h"
#include "runtime/plugins/parquet/chunk_encoder.h"

namespace millrace::rt::pq {

/// Takes records apart into the leaves of a Parquet schema.
class Shredder {
 public:
  /// Throws JobError for a type that Parquet lacks.
  explicit Shredder(std::span<const Shape> columns);

  [[nodiscard]] const std::shared_ptr<parquet::schema::GroupNode>& schema() const { return schema_; }

  /// Hands the entries of the rows to the encoders of their leaves.
  void shred(std::string_view records, std::span<ChunkEncoder> leaves) const;

 private:
  class Run;
  struct Node {
    Shape::Kind kind;
    bool isOptional;
    /// A map's key, which the format requires.
    bool refusesNull = false;
    std::int16_t presentLevel;
    std::int16_t repetitionLevel;
    std::size_t firstLeaf;
    std::size_t leafEnd;
    std::vector<Node> parts;
  };

  parquet::schema::NodePtr add(const Shape& shape, const std::string& name, Node& above, bool isKey = false);

  Node root_{};
  std::size_t leafCount_ = 0;
  std::shared_ptr<parquet::schema::GroupNode> schema_;
};

}  // namespace millrace::rt::pq
