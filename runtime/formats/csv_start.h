// Finds a delimited file's separator and header, in the ways that people save them. The input is read several times.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "runtime/formats/first_rows.h"

namespace millrace::rt {

/// What the options and the file's name say.
[[nodiscard]] CsvStart expectedStart(const ReadOptions& options, Format format);

/// Where the columns are known: the first separator and row that `fits` the header's fields or, without a header, the
/// first row's. Only titles may be above it.
[[nodiscard]] std::optional<CsvStart> findStart(Input& input, const FileRead& file, const ReadOptions& options,
                                                const std::function<bool(std::span<const std::string>)>& fits);

/// Where they are not: what the first rows plainly show. Throws JobError, naming `sep=` or `skip=`, if they can be read
/// in two ways. Malformed rows are left to whoever reads them.
[[nodiscard]] CsvStart guessStart(Input& input, const FileRead& file, const ReadOptions& options);

}  // namespace millrace::rt
