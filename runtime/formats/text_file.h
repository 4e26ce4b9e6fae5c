#pragma once

#include <atomic>
#include <limits>
#include <memory>

#include "runtime/formats/input_window.h"
#include "runtime/formats/row_layout.h"

namespace millrace::rt {

/// An open input, shared by its morsels.
struct TextFile {
  static constexpr std::uint64_t kNever = std::numeric_limits<std::uint64_t>::max();

  /// Reads what comes before its rows and, if it is compressed, `bytesAhead` of them. Throws JobError.
  TextFile(const Reading& reading, FileRead planned, std::size_t bytesAhead);

  /// Before any claim: leaves out all but this, whose places it keeps up to date. It must outlive the file.
  void keepTo(FileSpan& wanted);

  FileRead read;
  std::shared_ptr<Input> input;
  RowLayout layout;
  /// Whether generated code parses its fields.
  bool givesFields = false;
  /// None for a stream.
  std::optional<std::uint64_t> size;
  std::uint64_t rowsBegin = 0;
  /// Null if all of it is read.
  FileSpan* span = nullptr;

  // For claim().
  std::uint64_t nextClaim = 0;
  std::uint64_t claimsEnd = kNever;
  /// What was read of a stream past the last cut.
  InputWindow unclaimed;

  // For confirm().
  /// kNever after a malformed record.
  std::uint64_t nextRecord = 0;
  /// A span has yet to find its first record, so `nextRecord` means nothing.
  bool isAdrift = false;
  std::int64_t nextLine = 1;
  std::int64_t recordCount = 0;

  /// Until it has, any line is taken to start a record.
  std::atomic<bool> hasQuotedNewlines = false;
};

}  // namespace millrace::rt
