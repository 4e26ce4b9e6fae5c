#include "runtime/formats/record_index.h"

#include <algorithm>

namespace millrace::rt {
namespace {

RecordFault::Kind faultAt(const InputWindow& window, const Dialect& dialect, std::uint32_t position) {
  using enum RecordFault::Kind;
  if (dialect.framing != Framing::Lines) return ImpossibleSize;
  return window.text()[position - 1] == '\r' ? LoneReturn : TextAfterQuote;
}

}  // namespace

void RecordIndex::reset(std::uint32_t position) {
  begin_ = end_ = position;
  records_ = lines_ = fields_ = 0;
  features_ = {};
  fault_.reset();
  skippedFaults_.clear();
  bounds_.trim();
  *bounds_.reserve(1) = position - 1;
}

void RecordIndex::extend(InputWindow& window, const Dialect& dialect, std::uint32_t goal, std::size_t maxWindowBytes) {
  using Kind = RecordFault::Kind;
  while (end_ < goal && !fault_) {
    const Scan found = scan(window, dialect, goal);
    if (found.stop == ScanStop::Goal) return;
    const std::size_t unfinished = window.end() - end_;
    const auto faultOf = [&](Kind kind) {
      return RecordFault{
          .kind = kind, .start = end_, .field = found.fields, .position = std::max(found.stoppedAt, end_)};
    };
    if (found.stop == ScanStop::Malformed &&
        takeFault(window, dialect, faultOf(faultAt(window, dialect, found.stoppedAt))))
      continue;
    if (window.isAtInputEnd()) {
      if (!takeUnfinished(window, dialect, faultOf(Kind::UnclosedQuote))) return;
    } else if (unfinished >= kMaxRecordBytes) {
      if (!takeFault(window, dialect, faultOf(Kind::TooLong))) fault_ = faultOf(Kind::TooLong);
    } else if (window.size() >= maxWindowBytes) {
      return;
    } else {
      // The unfinished record is scanned again from its start, so only doubling keeps the time linear.
      window.readMore(std::min(std::max(unfinished, readAheadBytes()), kMaxRecordBytes - unfinished));
    }
  }
}

/// At the end of the input. False if nothing is left.
bool RecordIndex::takeUnfinished(const InputWindow& window, const Dialect& dialect, const RecordFault& unclosed) {
  const std::size_t left = window.end() - end_;
  if (left == 0 || (dialect.framing == Framing::BsonDocuments && left == 1 && window.addedNewline())) return false;
  if (dialect.framing == Framing::Lines) {
    takeFault(window, dialect, unclosed);
  } else {
    addRecord(window, window.end());
  }
  return true;
}

bool RecordIndex::takeFault(const InputWindow& window, const Dialect& dialect, const RecordFault& fault) {
  if (!dialect.skipsBadRows) {
    fault_ = fault;
    return true;
  }
  const std::size_t newline = window.slice(end_, window.end()).find('\n');
  if (newline == std::string_view::npos) return false;
  skippedFaults_.push_back(fault);
  addRecord(window, end_ + static_cast<std::uint32_t>(newline) + 1);
  return true;
}

void RecordIndex::addRecord(const InputWindow& window, std::uint32_t end) {
  lines_ += static_cast<std::uint32_t>(std::ranges::count(window.slice(end_, end), '\n'));
  bounds_.data()[++fields_] = end - 1;
  ++records_;
  end_ = end;
}

/// The result's `fields` are those of the unfinished record alone.
Scan RecordIndex::scan(const InputWindow& window, const Dialect& dialect, std::uint32_t goal) {
  const std::size_t used = std::size_t{fields_} + 1;
  std::uint32_t* out = bounds_.reserve(used + (window.end() - end_) + kPadding, used) + used;
  Scan found =
      scanText(dialect, {.text = window.text(), .begin = end_, .goal = goal, .end = window.end(), .fieldEnds = out});

  // The scan's counts include what it saw of an unfinished record.
  const auto wholeFields = static_cast<std::uint32_t>(
      std::ranges::lower_bound(out, out + found.fields, found.recordsEnd, {}, positionOf) - out);
  if (found.quotedNewlines != 0 && found.records != 0) {
    const auto unfinishedNewlines = std::ranges::count(window.slice(found.recordsEnd, found.stoppedAt), '\n');
    lines_ += found.quotedNewlines - static_cast<std::uint32_t>(unfinishedNewlines);
  }
  if (dialect.framing == Framing::Lines) lines_ += found.records;
  if (dialect.framing == Framing::JsonObjects)
    lines_ += static_cast<std::uint32_t>(std::ranges::count(window.slice(end_, found.recordsEnd), '\n'));
  end_ = found.recordsEnd;
  records_ += found.records;
  fields_ += wholeFields;
  features_.quotes |= found.features.quotes;
  features_.returns |= found.features.returns;
  features_.nonAscii |= found.features.nonAscii;
  found.fields -= wholeFields;
  return found;
}

}  // namespace millrace::rt
