#pragma once

#include <cstdint>

#include "runtime/memory/block_writer.h"

namespace millrace::rt {

/// Picks each row with the same chance. Which ones depends on nothing but their numbers and the seed.
class Sample {
 public:
  Sample(double fraction, std::int64_t seed);
  [[nodiscard]] double fraction() const { return fraction_; }
  [[nodiscard]] std::int64_t seed() const { return seed_; }
  /// Passes over so many records.
  void skip(std::int64_t count);
  /// Copies those that it picks of the table's next records.
  void pick(std::string_view records, BlockWriter& picked);

 private:
  double fraction_;
  std::int64_t seed_;
  std::uint64_t state_;
};

}  // namespace millrace::rt
