#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace millrace::rt {

/// Estimates which keys of a fold have the most rows, in bounded memory. It counts every row at first, and then a
/// sample.
class KeyCensus {
 public:
  struct Key {
    /// It starts with the `size` bytes of the key's text, and is padded.
    std::string bytes;
    std::size_t size = 0;
    std::int64_t rows = 0;
  };

  /// For a batch of `items`, each of which starts with a FoldKey of so many words.
  void count(std::span<const std::uint64_t> hashes, const char* items, std::size_t itemSize, std::size_t keyWords);
  void merge(const KeyCensus& other);
  [[nodiscard]] std::vector<Key> heaviest(std::size_t count) const;
  [[nodiscard]] std::int64_t rowCount() const { return static_cast<std::int64_t>(rowCount_); }
  [[nodiscard]] bool isExact() const { return isExact_; }

 private:
  void dropLighterHalf();

  std::unordered_map<std::uint64_t, Key> keys_;
  std::size_t rowCount_ = 0;
  bool isExact_ = true;
};

}  // namespace millrace::rt
