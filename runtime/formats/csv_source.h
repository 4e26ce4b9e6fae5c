#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/abi/source.h"

namespace millrace::rt {

class InputFiles;

struct CsvColumn {
  std::string name;
  bool isNullable = false;
  /// Only these appear in the view, in this order.
  bool isUsed = false;
};

struct CsvOptions {
  /// Unless given: a tab for a file named `.tsv`, else a comma.
  std::optional<char> separator;
  /// None means that quotes are plain text.
  std::optional<char> quote = '"';
  bool hasHeader = true;
  /// Lines to pass over at the top of each file.
  std::int64_t skip = 0;
  /// Unquoted fields that the view shows as empty in a nullable column.
  std::vector<std::string> nullSpellings;
};

/// Its morsels give a FieldsView.
[[nodiscard]] std::unique_ptr<Source> openCsv(std::shared_ptr<InputFiles> files, CsvOptions options,
                                              std::vector<CsvColumn> columns);

}  // namespace millrace::rt
