// What an output holds before a `write` with a `mode=` updates it.
#pragma once

#include <string>
#include <vector>

#include "runtime/exec/job.h"

namespace millrace::rt {

/// How to read back what was written with these options.
[[nodiscard]] ReadOptions optionsToRead(const WriteOptions& written, std::vector<std::string> source);

/// Throws JobError, with the difference, unless those files have the columns of `row`, in types that change no value.
/// Unless `isWhole`, it looks only at a sample.
void requireSameColumns(Job& job, const ReadOptions& old, const Shape& row, const std::string& name, bool isWhole);

/// For a file or folder that is appended to, or inserted or saved into: the files whose rows must be written again
/// before the new ones. Where the old bytes can stay as they are, it gives none, and says so in `given`.
[[nodiscard]] ReadOptions findOldRows(Job& job, const WriteOptions& options, const Shape& row, Options& given);

}  // namespace millrace::rt
