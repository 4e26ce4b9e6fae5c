// Records as Hadoop Streaming's lines: the group's key, the rest of the key, the payload and a check, with tabs
// between. Bytes that are not printable ASCII, and spaces and `%`, are written as in a URL.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "runtime/memory/block_writer.h"

namespace millrace::rt {

/// `suffix` is added to the record's key, of which `groupSize` bytes are its group's.
void appendLine(std::string& lines, std::uint64_t fingerprint, const char* record, std::size_t groupSize,
                std::string_view suffix);

/// Reads standard input to its end. Throws JobError at a line that appendLine() did not write with this fingerprint.
void readLines(std::uint64_t fingerprint, const std::function<void(Piece)>& take);

}  // namespace millrace::rt
