#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace millrace::rt {

/// A value of `batch=`, which compares as batches are ordered.
struct Batch {
  /// 0 for a string.
  std::int64_t rank = 0;
  /// Printable.
  std::string text;

  auto operator<=>(const Batch&) const = default;
};

/// What one state of a roll-up is made of. docs/updating.md has its format.
struct Manifest {
  /// `place` is for messages. Throws JobError.
  [[nodiscard]] static Manifest parse(const std::string& text, const std::string& place);
  [[nodiscard]] std::string spell() const;
  [[nodiscard]] std::vector<std::string> tables() const;

  /// Such as `count: int`, sorted, like the key's names.
  std::vector<std::string> columns;
  std::vector<std::string> key;
  std::string batchType;
  /// The names of tables. This one has the rows that were there before the first batch, or is empty.
  std::string base;
  std::map<Batch, std::string> shares;
  /// What rounding took from the sums of floats, or empty.
  std::string rests;
};

/// 16 hexadecimal digits. Nothing else becomes part of a path, or is removed as garbage.
[[nodiscard]] bool isTableName(const std::string& name);

}  // namespace millrace::rt
