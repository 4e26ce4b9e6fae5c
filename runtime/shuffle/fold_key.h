#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/shuffle/bytes.h"
#include "runtime/values/hash.h"

namespace millrace::rt {

/// A key as a fold table holds it, in the first 2 or 4 of these words.
///
/// A short key is its bytes, then zeros, and its size in the last byte. A long one is a pointer to its bytes, and in
/// the last word its size under kLongMark. A packed one has columns in any words, and a last byte of zero, so that it
/// has no text. Every function here unrolls into registers when `count` is a constant.
struct FoldKey {
  static constexpr std::size_t kMaxWords = 4;
  static constexpr int kLastByteShift = 56;
  static constexpr std::uint64_t kLongMark = std::uint64_t{0xFF} << kLastByteShift;

  std::array<std::uint64_t, kMaxWords> words{};

  [[gnu::always_inline]] static bool isShort(std::size_t size, std::size_t count) {
    return size < count * bytes::kWord;
  }

  /// `text` is followed by padding.
  [[gnu::always_inline]] static FoldKey ofShort(std::string_view text, std::size_t count) {
    return generate(count, [&] [[gnu::always_inline]] (std::size_t i) {
      const std::uint64_t size = i + 1 == count ? text.size() << kLastByteShift : 0;
      return (wordAt(text.begin(), i) & wordAt(bytes::leadingMask(text.size()), i)) | size;
    });
  }

  /// The short key of 8 bytes.
  [[gnu::always_inline]] static FoldKey ofWord(std::uint64_t word, std::size_t count) {
    return ofEnds(word, bytes::kWord << kLastByteShift, count);
  }

  static FoldKey ofLong(std::string_view text, std::size_t count) {
    return ofEnds(reinterpret_cast<std::uintptr_t>(text.data()), kLongMark | text.size(), count);
  }

  [[gnu::always_inline]] static FoldKey load(const char* stored, std::size_t count) {
    return generate(count, [&] [[gnu::always_inline]] (std::size_t i) { return wordAt(stored, i); });
  }

  [[gnu::always_inline]] void store(char* to, std::size_t count) const {
    for (std::size_t i = 0; i < kMaxWords; ++i) {
      if (i < count) bytes::store(to + (i * bytes::kWord), words[i]);
    }
  }

  /// Never true of two long keys, whose bytes lie in different places.
  [[nodiscard, gnu::always_inline]] bool isStoredAt(const char* stored, std::size_t count) const {
    const FoldKey other = load(stored, count);
    return ((words[0] ^ other.words[0]) | (words[1] ^ other.words[1]) | (words[2] ^ other.words[2]) |
            (words[3] ^ other.words[3])) == 0;
  }

  /// Of a short key.
  [[nodiscard, gnu::always_inline]] std::uint64_t hash(std::size_t count) const {
    const std::uint64_t first = rt_hash_combine(words[0], words[1]);
    return count == 2 ? first : first ^ foldedProduct(words[2] ^ kHashRight, words[3] ^ kGoldenRatio);
  }

  [[gnu::always_inline]] static bool isLongAt(const char* stored, std::size_t count) {
    return wordAt(stored, count - 1) >= kLongMark;
  }

  [[gnu::always_inline]] static std::string_view textAt(const char* stored, std::size_t count) {
    const std::uint64_t last = wordAt(stored, count - 1);
    if (isLongAt(stored, count)) [[unlikely]]
      return {bytes::load<const char*>(stored), last ^ kLongMark};
    return {stored, last >> kLastByteShift};
  }

 private:
  template <typename WordOf>
  [[gnu::always_inline]] static FoldKey generate(std::size_t count, const WordOf& wordOf) {
    return count == 2 ? FoldKey{{wordOf(0), wordOf(1), 0, 0}} : FoldKey{{wordOf(0), wordOf(1), wordOf(2), wordOf(3)}};
  }

  [[gnu::always_inline]] static FoldKey ofEnds(std::uint64_t first, std::uint64_t last, std::size_t count) {
    return count == 2 ? FoldKey{{first, last, 0, 0}} : FoldKey{{first, 0, 0, last}};
  }

  [[gnu::always_inline]] static std::uint64_t wordAt(const char* data, std::size_t index) {
    return bytes::load<std::uint64_t>(data + (index * bytes::kWord));
  }
};

}  // namespace millrace::rt
