// The `__schema__` file of a table in an ODPS local warehouse.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/abi/shape.h"

namespace millrace::rt {

struct OdpsSchema {
  std::vector<Shape> columns;
  std::vector<Shape> partitions;

  /// `place` is for messages. Throws JobError.
  [[nodiscard]] static OdpsSchema parse(std::string_view text, const std::string& place);
  /// The file for the table in `folder`, which gives its name and its project's. Throws JobError.
  [[nodiscard]] std::string spell(const std::string& folder) const;
  bool operator==(const OdpsSchema&) const = default;
};

}  // namespace millrace::rt
