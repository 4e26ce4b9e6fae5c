#pragma once

#include "runtime/exec/destination.h"

namespace millrace::rt {

/// A folder with a file for each of `partCount` parts; with one, the rows' own parts are of no account. With
/// `partition_by`, a folder in it for each partition instead, whose rows must come together.
/// `row` has the columns of the table, those of the partition among them. Throws JobError.
[[nodiscard]] std::unique_ptr<Destination> makeFolder(WriteOptions options, const Shape& row, std::int64_t partCount,
                                                      Staging& staging);

}  // namespace millrace::rt
