#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "runtime/columns/buffer.h"
#include "runtime/formats/input_window.h"
#include "runtime/formats/text_scan.h"

namespace millrace::rt {

/// The longest record or line, with its line ending.
inline constexpr std::uint32_t kMaxRecordBytes = std::uint32_t{256} << 20;

struct RecordFault {
  enum class Kind : std::uint8_t { TextAfterQuote, LoneReturn, UnclosedQuote, TooLong, ImpossibleSize };

  Kind kind;
  /// Where the record starts.
  std::uint32_t start;
  /// Which of its fields the fault is in, from 0.
  std::uint32_t field;
  std::uint32_t position;
};

/// How far to read past what is needed, so that an ordinary record's end takes no second read.
[[nodiscard]] inline std::size_t readAheadBytes() { return std::min<std::size_t>(tuning().morselBytes, 2048); }

/// Where the fields of consecutive whole records lie in a window.
class RecordIndex {
 public:
  /// Becomes empty, at the start of a record.
  void reset(std::uint32_t position);
  /// Takes in every record that starts before `goal`, reading on as needed, up to a fault or the input's end.
  /// Gives up once the window holds `maxWindowBytes`; a later call goes on from there.
  void extend(InputWindow& window, const Dialect& dialect, std::uint32_t goal,
              std::size_t maxWindowBytes = std::numeric_limits<std::size_t>::max());

  [[nodiscard]] std::uint32_t begin() const { return begin_; }
  [[nodiscard]] std::uint32_t end() const { return end_; }
  [[nodiscard]] std::uint32_t records() const { return records_; }
  [[nodiscard]] std::uint32_t lines() const { return lines_; }
  [[nodiscard]] std::uint32_t fields() const { return fields_; }
  /// Field `i` lies between items `i` and `i + 1`, which may have kHasEscapes set.
  [[nodiscard]] const std::uint32_t* bounds() const { return bounds_.data(); }
  [[nodiscard]] const TextFeatures& features() const { return features_; }

  /// What is wrong with the record that follows the indexed ones.
  [[nodiscard]] const std::optional<RecordFault>& fault() const { return fault_; }
  /// Under Dialect::skipsBadRows, the first line of each of these is indexed as a record of one field.
  [[nodiscard]] std::span<const RecordFault> skippedFaults() const { return skippedFaults_; }

 private:
  Scan scan(const InputWindow& window, const Dialect& dialect, std::uint32_t goal);
  bool takeUnfinished(const InputWindow& window, const Dialect& dialect, const RecordFault& unclosed);
  /// Takes all up to `end` as a record of one field.
  void addRecord(const InputWindow& window, std::uint32_t end);
  /// False if its line has yet to be read to its end.
  bool takeFault(const InputWindow& window, const Dialect& dialect, const RecordFault& fault);

  Buffer<std::uint32_t> bounds_;
  std::uint32_t begin_ = 0;
  std::uint32_t end_ = 0;
  std::uint32_t records_ = 0;
  std::uint32_t lines_ = 0;
  std::uint32_t fields_ = 0;
  TextFeatures features_;
  std::optional<RecordFault> fault_;
  std::vector<RecordFault> skippedFaults_;
};

}  // namespace millrace::rt
