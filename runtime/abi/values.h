#pragma once

// The layout of strings, and the header that they share with containers.

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "runtime/abi/linkage.h"
#include "runtime/abi/task.h"

namespace millrace::rt {

/// The start of every value on a Heap.
struct Object {
  /// While the sign bit is set, the object is frozen: threads share it, and nobody counts or changes it.
  std::int64_t references;
  std::int64_t bytes;

  static constexpr std::int64_t kFrozen = std::numeric_limits<std::int64_t>::min();

  void retain() {
    if (references > 0) ++references;
  }
  /// True if that was the last reference.
  bool drop() {
    if (references <= 0) return false;
    return --references == 0;
  }
  [[nodiscard]] bool isUnique() const { return references == 1; }
  /// False if nothing changed, so that a walk need not go deeper. A constant, whose count is zero, stays frozen.
  bool setFrozen(bool frozen) {
    if (references == kFrozen || frozen == (references < 0)) return false;
    references ^= kFrozen;
    return true;
  }
};

/// Valid UTF-8, followed by kPadding readable bytes. It travels in two registers.
///
/// A borrowed string points at a constant or into the morsel, and is good for as long as the block that sees it runs.
/// An owned one holds a reference to the Object that it is a slice of.
struct Str {
  const char* data;
  std::uint32_t size;
  /// How far `data` lies past the start of its Object; 0 when borrowed.
  std::uint32_t ownerOffset;

  static constexpr std::int64_t kMaxSize = std::numeric_limits<std::int32_t>::max();

  [[nodiscard]] std::string_view view() const { return {data, size}; }
  [[nodiscard]] bool isOwned() const { return ownerOffset != 0; }
  [[nodiscard]] Object* owner() const { return reinterpret_cast<Object*>(const_cast<char*>(data) - ownerOffset); }
};

/// A copy of any text, for the functions that read past its end.
class PaddedText {
 public:
  explicit PaddedText(std::string_view text) : bytes_(std::string(text) + std::string(kPadding, '\0')) {}

  [[nodiscard]] Str str() const {
    return {.data = bytes_.data(), .size = static_cast<std::uint32_t>(bytes_.size() - kPadding), .ownerOffset = 0};
  }

 private:
  std::string bytes_;
};

MR_INLINE void rt_str_retain(Str text) {
  if (text.isOwned()) text.owner()->retain();
}

MR_INLINE void rt_str_release(Task& task, Str text) {
  if (text.isOwned() && text.owner()->drop()) task.heap.free(text.owner(), text.owner()->bytes);
}

MR_INLINE void rt_str_set_frozen(Str text, bool frozen) {
  if (text.isOwned()) text.owner()->setFrozen(frozen);
}

}  // namespace millrace::rt
