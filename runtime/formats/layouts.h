#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/formats/odps_schema.h"
#include "runtime/formats/record_reader.h"

namespace millrace::rt {

/// A file whose rows are about to be read.
struct Opening {
  RowLayout layout;
  /// At its first row.
  std::unique_ptr<RecordReader> reader;
};

/// Reads what comes before the rows of a file that is not Parquet. It may read that several times. Throws JobError.
[[nodiscard]] Opening openRows(Input& input, const Reading& reading, FileRead& file);

/// For a delimited file whose columns are not known: their usableNames(), or none if it is empty. Throws JobError.
[[nodiscard]] std::vector<std::string> findColumnNames(const Reading& reading, std::size_t file);

/// Of the table that a file belongs to. Throws JobError.
[[nodiscard]] OdpsSchema odpsSchemaOf(const InputFiles& files, std::size_t file);

}  // namespace millrace::rt
