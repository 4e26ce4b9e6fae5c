#include "runtime/abi/counters.h"

#include <algorithm>

#include "runtime/abi/error.h"

namespace millrace::rt {

void Counters::add(std::string_view name, __int128_t amount) {
  constexpr std::size_t kMostCounters = 1000;
  if (const auto found = std::ranges::find(counters_, name, &Counter::name); found != counters_.end()) {
    found->total += amount;
  } else if (counters_.size() < kMostCounters) {
    counters_.push_back({.name = std::string(name), .total = amount});
  } else {
    throw JobError("a job can have " + std::to_string(kMostCounters) + " counters, and " + showValue(name) +
                   " is one more\nhelp: to count by a value from the data, use `aggregate(group=…, n=count())`");
  }
}

void Counters::add(const Counters& more) {
  for (const auto& [name, total] : more.counters_) add(name, total);
}

std::int64_t Counters::valueOf(std::string_view name) const {
  const auto found = std::ranges::find(counters_, name, &Counter::name);
  const __int128_t total = found == counters_.end() ? 0 : found->total;
  const auto value = static_cast<std::int64_t>(total);
  if (value != total) throw JobError("the counter " + showValue(name) + " does not fit in 64 bits");
  return value;
}

}  // namespace millrace::rt
