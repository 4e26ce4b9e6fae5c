#include "runtime/formats/record_index.h"

#include <algorithm>

namespace millrace::rt {

void RecordIndex::reset(std::uint32_t position) {
  begin_ = end_ = position;
  records_ = lines_ = fields_ = 0;
  features_ = {};
  fault_ = RecordFault::None;
  bounds_.trim();
  *bounds_.reserve(1) = position - 1;
}

void RecordIndex::extend(InputWindow& window, const Dialect& dialect, std::uint32_t goal, std::size_t maxWindowBytes) {
  while (end_ < goal && fault_ == RecordFault::None) {
    const ScanStop stop = scan(window, dialect, goal);
    if (stop == ScanStop::Goal) return;
    const std::size_t unfinished = window.end() - end_;
    if (stop == ScanStop::Malformed) {
      fault_ = window.text()[faultPosition_ - 1] == '\r' ? RecordFault::LoneReturn : RecordFault::TextAfterQuote;
    } else if (window.isAtInputEnd()) {
      if (unfinished == 0) return;
      fault_ = RecordFault::UnclosedQuote;
    } else if (unfinished >= kMaxRecordBytes) {
      fault_ = RecordFault::TooLong;
    } else if (window.size() >= maxWindowBytes) {
      return;
    } else {
      // The unfinished record is scanned again from its start, so only doubling keeps the time linear.
      window.readMore(std::min(std::max(unfinished, readAheadBytes()), kMaxRecordBytes - unfinished));
    }
  }
}

ScanStop RecordIndex::scan(const InputWindow& window, const Dialect& dialect, std::uint32_t goal) {
  const std::size_t used = std::size_t{fields_} + 1;
  std::uint32_t* out = bounds_.reserve(used + (window.end() - end_) + kPadding, used) + used;
  const Scan found =
      scanText(dialect, {.text = window.text(), .begin = end_, .goal = goal, .end = window.end(), .fieldEnds = out});

  // The scan's counts include what it saw of an unfinished record.
  const auto wholeFields = static_cast<std::uint32_t>(
      std::ranges::lower_bound(out, out + found.fields, found.recordsEnd, {}, positionOf) - out);
  if (found.quotedNewlines != 0 && found.records != 0) {
    const auto unfinishedNewlines = std::ranges::count(window.slice(found.recordsEnd, found.stoppedAt), '\n');
    lines_ += found.quotedNewlines - static_cast<std::uint32_t>(unfinishedNewlines);
  }
  end_ = found.recordsEnd;
  records_ += found.records;
  lines_ += found.records;
  fields_ += wholeFields;
  features_.quotes |= found.features.quotes;
  features_.returns |= found.features.returns;
  features_.nonAscii |= found.features.nonAscii;
  faultField_ = found.fields - wholeFields;
  faultPosition_ = found.stoppedAt;
  return found.stop;
}

}  // namespace millrace::rt
