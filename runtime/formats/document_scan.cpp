#include "runtime/formats/document_scan.h"

#include <algorithm>
#include <bit>
#include <string_view>
#include <utility>

#include "runtime/formats/record_index.h"
#include "runtime/shuffle/bytes.h"

namespace millrace::rt {

namespace {

constexpr std::uint32_t kBlock = 64;

/// The bytes that follow a backslash which is not itself escaped. `carry` is for the next block's first byte.
std::uint64_t escapedBytes(std::uint64_t backslashes, std::uint64_t& carry) {
  std::uint64_t escaped = std::exchange(carry, 0);
  for (backslashes &= ~escaped; backslashes != 0;) {
    const std::uint64_t first = backslashes & -backslashes;
    escaped |= first << 1;
    carry = first >> 63;
    backslashes &= ~(first | (first << 1));
  }
  return escaped;
}

/// Calls `visit(position, opens)` for each brace outside strings, while it gives true. `begin` is outside one.
template <typename Visit>
void forEachBrace(const char* text, std::uint32_t begin, std::uint32_t end, const Visit& visit) {
  std::uint64_t inString = 0;
  std::uint64_t carry = 0;
  for (std::uint32_t base = begin; base < end; base += kBlock) {
    const ByteVector<kBlock> bytes(text + base);
    const std::uint64_t quotes = bytes.equalTo('"') & ~escapedBytes(bytes.equalTo('\\'), carry);
    const std::uint64_t inside = runningParity(quotes) ^ inString;
    inString = -(inside >> 63);
    const std::uint64_t opening = bytes.equalTo('{');
    for (std::uint64_t braces = (opening | bytes.equalTo('}')) & ~inside & lowBits(end - base); braces != 0;
         braces &= braces - 1) {
      const int bit = std::countr_zero(braces);
      if (!visit(base + bit, ((opening >> bit) & 1) != 0)) return;
    }
  }
}

/// False once the goal has been reached.
bool endRecord(Scan& scan, const ScanRequest& request, std::uint32_t end) {
  if (request.fieldEnds != nullptr) request.fieldEnds[scan.fields] = end - 1;
  ++scan.fields;
  ++scan.records;
  scan.recordsEnd = end;
  if (end >= request.goal) scan.stop = ScanStop::Goal;
  return end < request.goal;
}

/// No string holds a newline, or `{"` and then a letter.
std::uint32_t firstOutsideStrings(const char* text, std::uint32_t begin, std::uint32_t end) {
  for (std::uint32_t at = begin; at + 2 < end; ++at) {
    if (text[at] == '\n') return at;
    if (text[at] == '{' && text[at + 1] == '"' && !std::string_view(",:]} \t\r\n").contains(text[at + 2])) return at;
  }
  return end;
}

}  // namespace

Scan scanJsonObjects(const ScanRequest& request) {
  Scan scan{.recordsEnd = request.begin};
  std::uint32_t depth = 0;
  forEachBrace(request.text, request.begin, request.end, [&](std::uint32_t position, bool opens) {
    const bool startsRecord = opens && depth == 0 && position != request.begin;
    depth = opens ? depth + 1 : std::max(depth, 1U) - 1;
    return !startsRecord || endRecord(scan, request, position);
  });
  return scan;
}

Scan scanBsonDocuments(const ScanRequest& request) {
  constexpr std::uint32_t kLeastBytes = 5;
  Scan scan{.recordsEnd = request.begin};
  while (request.end - scan.recordsEnd >= kLeastBytes) {
    const auto size = bytes::load<std::uint32_t>(request.text + scan.recordsEnd);
    if (size < kLeastBytes || size > kMaxRecordBytes) scan.stop = ScanStop::Malformed;
    if (scan.stop == ScanStop::Malformed || size > request.end - scan.recordsEnd ||
        !endRecord(scan, request, scan.recordsEnd + size))
      break;
  }
  scan.stoppedAt = scan.recordsEnd;
  return scan;
}

// If any outermost object starts in the text, no other starts at a lesser depth.
std::uint32_t guessObjectStart(const char* text, std::uint32_t begin, std::uint32_t end) {
  std::uint32_t start = end;
  std::int64_t depth = 0;
  std::int64_t least = 1;
  forEachBrace(text, firstOutsideStrings(text, begin, end), end, [&](std::uint32_t position, bool opens) {
    if (opens && depth < least) {
      least = depth;
      start = position;
    }
    depth += opens ? 1 : -1;
    return true;
  });
  return start;
}

}  // namespace millrace::rt
