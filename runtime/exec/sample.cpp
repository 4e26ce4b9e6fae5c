#include "runtime/exec/sample.h"

#include "runtime/shuffle/record.h"
#include "runtime/values/hash.h"

namespace millrace::rt {

Sample::Sample(double fraction, std::int64_t seed)
    : fraction_(fraction), seed_(seed), state_(rt_hash_word(static_cast<std::uint64_t>(seed))) {}

void Sample::skip(std::int64_t count) { state_ += static_cast<std::uint64_t>(count) * kGoldenRatio; }

void Sample::pick(std::string_view records, BlockWriter& picked) {
  constexpr int kBits = 53;
  const auto threshold = static_cast<std::uint64_t>(fraction_ * (std::uint64_t{1} << kBits));
  char* cursor = picked.reserve(records.size());
  for (const char* record = records.begin(); record != records.end();) {
    const std::size_t size = partsOf(record).size;
    state_ += kGoldenRatio;
    if (rt_hash_word(state_) >> (64 - kBits) < threshold) cursor = bytes::copy(cursor, record, size);
    record += size;
  }
  picked.commit(cursor);
}

}  // namespace millrace::rt
