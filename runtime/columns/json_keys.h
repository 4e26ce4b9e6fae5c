#pragma once

#include <array>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/abi/shape.h"
#include "runtime/columns/json_scalar.h"

namespace millrace::rt::json {

/// Finds which field each member of an object is for.
///
/// A file's records mostly have the same keys in the same order. So each key remembers the bytes that came between its
/// value and the next one last time, and one comparison of those passes a comma, a key and a colon.
class KeyMatcher {
 public:
  static constexpr std::uint32_t kNoField = -1;

  /// A key that has been met.
  struct Key {
    /// What led on to the key `next`. Its size is 0 if that was too long to keep.
    std::array<char, 2 * kWidth> lead{};
    std::uint64_t leadBits = 0;
    std::uint32_t leadSize = 0;
    std::uint32_t next = 0;
    std::uint32_t field = kNoField;
    /// It differs from the field's name in case or outer spaces.
    bool isLoose = false;
  };

  KeyMatcher(std::span<const std::string> names, bool allowsLoose);

  /// Stands before an object's first key.
  [[nodiscard]] Key* start() { return keys_.data(); }

  /// Moves `at` from the `{` or `,` before a key to its value. Null at the end of the object, which it passes.
  /// The key that it is given is no longer good.
  [[gnu::always_inline]] Key* next(Key* last, Str text, std::int64_t& at, TextArena& arena) {
    if (isLeadAt(*last, text, at)) [[likely]] {
      at = rt_json_spaces(text, at + last->leadSize);
      return &keys_[last->next];
    }
    if (rt_json_is(text, at, '}')) {
      at = rt_json_pass(text, at);
      return nullptr;
    }
    return learn(static_cast<std::size_t>(last - keys_.data()), text, at, arena);
  }

 private:
  /// Keys beyond this many, which are then data and not names, are looked up afresh each time.
  static constexpr std::size_t kMostUnknownKeys = 4096;

  [[gnu::always_inline]] static bool isLeadAt(const Key& key, Str text, std::int64_t at) {
    constexpr int kShort = 16;
    if (key.leadSize == 0 || at + key.leadSize >= text.size) return false;
    if (key.leadSize <= kShort)
      return (ByteVector<kShort>(text.data + at).differentFrom(ByteVector<kShort>(key.lead.data())) & key.leadBits) ==
             0;
    return (ByteVector<2 * kWidth>(text.data + at).differentFrom(ByteVector<2 * kWidth>(key.lead.data())) &
            key.leadBits) == 0;
  }

  Key* learn(std::size_t last, Str text, std::int64_t& at, TextArena& arena);
  std::uint32_t numberOf(Str name);
  std::uint32_t add(Str name, Key key);
  [[nodiscard]] std::size_t slotOf(Str name) const;

  /// The first stands for the start of an object, and the second for any key that is not kept.
  std::vector<Key> keys_;
  std::vector<std::string> names_;
  /// Numbers of keys by their names' hashes, with 0 for none.
  std::vector<std::uint32_t> slots_;
  std::size_t mostKeys_;
  std::unordered_map<std::string, std::uint32_t> looseFields_;
};

}  // namespace millrace::rt::json
