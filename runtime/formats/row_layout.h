#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/columns/reading.h"
#include "runtime/formats/text_scan.h"

namespace millrace::rt {

/// How the records of one file become rows.
struct RowLayout {
  Dialect dialect;
  /// The fields in a row.
  std::uint32_t width = 1;
  /// For each column of the view, its field. No field comes twice.
  std::vector<std::uint32_t> usedFields;
  /// For each column of the view, the unquoted fields that it shows as empty. It may be left empty.
  std::vector<std::vector<std::string>> nullSpellings;
  /// What messages call the fields. It may be left empty.
  std::vector<std::string> names;
  bool hasHeader = false;
  bool isGuessed = false;
  bool hasSchema = false;
  /// The header has a space after each separator, so one there in a row is no part of the field.
  bool hasSpacedSeparators = false;
  /// For each column of the view, what it is decoded as and where it goes.
  std::vector<FileRead::Stored> columns;
  /// The records are the items of a JSON array.
  bool isArray = false;
};

}  // namespace millrace::rt
