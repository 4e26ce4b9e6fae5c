#pragma once

// A record is a header, a key and a payload, with no pointers and no alignment, so that its bytes can go anywhere.
// Keys compare as bytes, and among the keys of one shuffle none is a proper prefix of another; nor is any group's part.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

#include "runtime/abi/linkage.h"
#include "runtime/abi/source.h"
#include "runtime/abi/task.h"
#include "runtime/shuffle/bytes.h"

namespace millrace::rt {

struct ShortHeader {
  /// With the header. Zero means that the header is a LongHeader.
  std::uint16_t recordSize;
  std::uint16_t keySize;
};

struct LongHeader {
  std::uint64_t zero;
  std::uint64_t recordSize;
  std::uint64_t keySize;
};

/// The header is written after the rest, so its form follows from the bound and not from the size.
[[gnu::always_inline]] inline bool needsLongHeader(std::int64_t bound) {
  return bound > std::int64_t{std::numeric_limits<std::uint16_t>::max() - sizeof(ShortHeader)};
}

/// A record's header, decoded.
struct RecordParts {
  std::string_view key;
  std::size_t size;
};

[[gnu::always_inline]] inline RecordParts partsOf(const char* record) {
  const std::size_t size = bytes::load<std::uint16_t>(record + offsetof(ShortHeader, recordSize));
  if (size == 0) [[unlikely]] {
    const auto header = bytes::load<LongHeader>(record);
    return {.key = {record + sizeof header, header.keySize}, .size = header.recordSize};
  }
  return {.key = {record + sizeof(ShortHeader), bytes::load<std::uint16_t>(record + offsetof(ShortHeader, keySize))},
          .size = size};
}

/// Starts a record in the task's output, whose key and payload take at most `bound` bytes. Returns where the key goes.
/// Nothing else may write to the output until rt_record_end.
MR_INLINE char* rt_record_begin(Task& task, std::int64_t bound) {
  const std::size_t header = needsLongHeader(bound) ? sizeof(LongHeader) : sizeof(ShortHeader);
  return task.output.reserve(header + static_cast<std::size_t>(bound)) + header;
}

/// `bound` is what rt_record_begin was given.
MR_INLINE void rt_record_end(Task& task, std::int64_t bound, const char* keyEnd, char* end) {
  char* record = task.output.reserve(0);
  const auto size = static_cast<std::size_t>(end - record);
  const auto headerAndKey = static_cast<std::size_t>(keyEnd - record);
  if (needsLongHeader(bound)) [[unlikely]] {
    bytes::store(record, LongHeader{.zero = 0, .recordSize = size, .keySize = headerAndKey - sizeof(LongHeader)});
  } else {
    bytes::store(record, ShortHeader{.recordSize = static_cast<std::uint16_t>(size),
                                     .keySize = static_cast<std::uint16_t>(headerAndKey - sizeof(ShortHeader))});
  }
  task.output.commit(end);
}

MR_INLINE const char* rt_record_key(const char* record) { return partsOf(record).key.begin(); }
MR_INLINE const char* rt_record_payload(const char* record) { return partsOf(record).key.end(); }
MR_INLINE const char* rt_record_next(const char* record) { return record + partsOf(record).size; }

/// Calls `visit` with each of the records that fill `records`.
template <typename Visit>
void forEachRecord(std::string_view records, const Visit& visit) {
  for (const char* record = records.begin(); record != records.end(); record = rt_record_next(record)) visit(record);
}

MR_INLINE std::int64_t rt_sorted_count(const SortedView& view) { return view.count; }
MR_INLINE const char* rt_sorted_record(const SortedView& view, std::int64_t index) { return view.records[index]; }

/// The index after the last record whose key starts with the same `groupKeySize` bytes as that of record `begin`.
MR_INLINE std::int64_t rt_group_end(const SortedView& view, std::int64_t begin, std::int64_t groupKeySize) {
  // Sorted records lie scattered, and a mispredicted end of group stops the processor from running ahead to them.
  constexpr std::int64_t kPrefetchDistance = 12;
  if (view.isOneGroup != 0) return view.count;
  const char* group = rt_record_key(view.records[begin]);
  const auto size = static_cast<std::size_t>(groupKeySize);
  for (std::int64_t end = begin + 1;; ++end) {
    if (end == view.count) return end;
    __builtin_prefetch(view.records[std::min(end + kPrefetchDistance, view.count - 1)]);
    if (bytes::mismatch(group, rt_record_key(view.records[end]), size) < size) return end;
  }
}

inline std::int64_t countRecords(std::string_view records) {
  std::int64_t count = 0;
  forEachRecord(records, [&](const char* /*record*/) { ++count; });
  return count;
}

}  // namespace millrace::rt
