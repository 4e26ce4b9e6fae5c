#pragma once

// Unaligned words and vectors. Callers rely on kPadding to read and write past the bytes that they care about.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "runtime/memory/block.h"
#include "runtime/values/byte_vector.h"

namespace millrace::rt::bytes {

inline constexpr std::size_t kWord = 8;
inline constexpr std::size_t kVector = 16;
/// Most keys fit one chunk, so loops over chunks run once and their branches are predicted.
inline constexpr std::size_t kChunk = 32;
using Chunk = ByteVector<kChunk>;

template <typename T>
[[gnu::always_inline]] inline T load(const char* from) {
  T value;
  std::memcpy(static_cast<void*>(&value), from, sizeof value);
  return value;
}

template <typename T>
[[gnu::always_inline]] inline char* store(char* to, T value) {
  std::memcpy(to, &value, sizeof value);
  return to + sizeof value;
}

/// A word that compares as its bytes do.
[[gnu::always_inline]] inline std::uint64_t loadOrdered(const char* from) {
  return std::byteswap(load<std::uint64_t>(from));
}

alignas(kCacheLine) inline constexpr auto kOnesThenZeros = [] {
  std::array<char, 2 * kChunk> table{};
  for (std::size_t i = 0; i < kChunk; ++i) table[i] = '\xFF';
  return table;
}();

/// A chunk whose first `count` bytes, at most kChunk, are all ones and whose others are zero.
[[gnu::always_inline]] inline const char* leadingMask(std::size_t count) {
  return kOnesThenZeros.data() + (kChunk - count);
}

/// Where `a` and `b` first differ; `size` or more if they don't. Reads at most a chunk past that place.
[[gnu::always_inline]] inline std::size_t mismatch(const char* a, const char* b, std::size_t size) {
  for (std::size_t at = 0;; at += kChunk) {
    const std::uint64_t differing = Chunk(a + at).differentFrom(Chunk(b + at));
    if (at + kChunk >= size || differing != 0) [[likely]]
      return at + bytesBefore<kChunk>(differing);
  }
}

/// Copies `size` bytes, and overruns both sides by at most `Step`.
template <std::size_t Step = kChunk>
[[gnu::always_inline]] inline char* copy(char* to, const char* from, std::size_t size) {
  std::memcpy(to, from, Step);
  if (size > Step) [[unlikely]]
    std::memcpy(to + Step, from + Step, size - Step);
  return to + size;
}

}  // namespace millrace::rt::bytes
