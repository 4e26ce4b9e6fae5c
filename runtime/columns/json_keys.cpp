#include "runtime/columns/json_keys.h"

#include <algorithm>
#include <bit>

#include "runtime/columns/column_names.h"
#include "runtime/values/hash.h"

namespace millrace::rt::json {

namespace {

constexpr std::uint32_t kAnyOtherKey = 1;

}  // namespace

KeyMatcher::KeyMatcher(std::span<const std::string> names, bool allowsLoose)
    : keys_(2), names_(2), slots_(std::bit_ceil(4 * (names.size() + 4))), mostKeys_(names.size() + kMostUnknownKeys) {
  TextArena padded;
  for (std::uint32_t field = 0; field < names.size(); ++field) {
    add(borrowed(padded.copy(names[field])), {.field = field});
    if (allowsLoose) looseFields_.emplace(looseName(names[field]), field);
  }
}

KeyMatcher::Key* KeyMatcher::learn(std::size_t last, Str text, std::int64_t& at, TextArena& arena) {
  const std::int64_t start = at;
  at = take(text, at, last == 0 ? '{' : ',');
  if (last == 0 && rt_json_is(text, at, '}')) {
    at = rt_json_pass(text, at);
    return nullptr;
  }
  const Scalar name = scanKey(text, at, arena);
  at = name.next;
  const std::uint32_t number = numberOf(name.text);
  if (Key& before = keys_[last]; number != kAnyOtherKey && at - start <= std::ssize(before.lead)) {
    std::memcpy(before.lead.data(), text.data + start, before.lead.size());
    before.leadSize = static_cast<std::uint32_t>(at - start);
    before.leadBits = lowBits(before.leadSize);
    before.next = number;
  }
  return &keys_[number];
}

std::size_t KeyMatcher::slotOf(Str name) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = rt_hash_str(name) & mask;
  while (slots_[slot] != 0 && names_[slots_[slot]] != name.view()) slot = (slot + 1) & mask;
  return slot;
}

std::uint32_t KeyMatcher::numberOf(Str name) {
  if (const std::uint32_t known = slots_[slotOf(name)]) return known;
  const auto loose = looseFields_.empty() ? looseFields_.end() : looseFields_.find(looseName(name.view()));
  const Key key = loose == looseFields_.end() ? Key() : Key{.field = loose->second, .isLoose = true};
  if (keys_.size() < mostKeys_) return add(name, key);
  keys_[kAnyOtherKey] = key;
  return kAnyOtherKey;
}

std::uint32_t KeyMatcher::add(Str name, Key key) {
  if (4 * keys_.size() > slots_.size()) {
    slots_.assign(2 * slots_.size(), 0);
    TextArena padded;
    for (std::uint32_t number = kAnyOtherKey + 1; number < keys_.size(); ++number)
      slots_[slotOf(borrowed(padded.copy(names_[number])))] = number;
  }
  const auto number = static_cast<std::uint32_t>(keys_.size());
  slots_[slotOf(name)] = number;
  keys_.push_back(key);
  names_.emplace_back(name.view());
  return number;
}

}  // namespace millrace::rt::json
