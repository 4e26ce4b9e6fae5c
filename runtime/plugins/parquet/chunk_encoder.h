#pragma once

#include <arrow/util/compression.h>
#include <parquet/statistics.h>

#include <string>
#include <vector>

#include "runtime/columns/buffer.h"
#include "runtime/shuffle/codec.h"

namespace millrace::rt::pq {

/// A column chunk whose pages are ready to be written.
struct EncodedChunk {
  struct Page {
    /// Compressed.
    std::string bytes;
    std::int32_t size;
    std::int32_t entryCount;
    bool usesDictionary;
  };

  std::vector<Page> pages;
  /// Not compressed.
  std::string dictionary;
  std::int32_t dictionarySize = 0;
  parquet::EncodedStatistics statistics;
};

inline constexpr parquet::Compression::type kCompression = parquet::Compression::SNAPPY;

/// What the encoders of one row group share.
struct PageRoom {
  std::unique_ptr<arrow::util::Codec> codec = parquet::GetCodec(kCompression);
  Buffer<char> plain;
  Buffer<std::uint8_t> packed;
};

/// Encodes one leaf's entries in a row group, a page at a time.
///
/// Arrow's own column writers work on only one row group of a file at a time, and compare each value for statistics
/// even where it is in the dictionary.
class ChunkEncoder {
 public:
  explicit ChunkEncoder(const parquet::ColumnDescriptor& column);

  /// Each entry is marked, and one that is not null then gets a value.
  [[gnu::always_inline]] void mark(std::int16_t definition, std::int16_t repetition) {
    if (entryCount_ == entryRoom_) [[unlikely]]
      growLevels();
    definitions_.data()[entryCount_] = definition;
    repetitions_.data()[entryCount_++] = repetition;
  }
  template <typename Value>
  [[gnu::always_inline]] void add(Value value) {
    endValue(bytes::store(roomFor(sizeof value), value));
  }
  [[gnu::always_inline]] void addText(Str text) {
    endValue(rt_put_bytes(bytes::store(roomFor(sizeof text.size + text.size), text.size), text));
  }

  void endPage(PageRoom& room);
  [[nodiscard]] EncodedChunk endChunk();

 private:
  [[gnu::always_inline]] char* roomFor(std::size_t size) {
    if (valueBytes_ + size > valueRoom_) [[unlikely]]
      growValues(size);
    return values_.data() + valueBytes_;
  }
  [[gnu::always_inline]] void endValue(const char* end) {
    valueBytes_ = static_cast<std::size_t>(end - values_.data());
    ++valueCount_;
  }
  void growLevels();
  void growValues(std::size_t more);

  /// Each as PLAIN encodes it, but that a bool is a byte.
  template <typename Visit>
  void forEachValue(std::string_view values, const Visit& visit) const;
  [[nodiscard]] std::string_view firstOf(std::string_view values) const {
    return {values.begin(), width_ != 0 ? width_ : sizeof(std::uint32_t) + bytes::load<std::uint32_t>(values.begin())};
  }
  [[nodiscard]] std::string_view values() const { return {values_.data(), valueBytes_}; }
  /// False, with nothing changed, if they do not repeat enough.
  bool lookUpValues();
  std::uint32_t addToDictionary(std::string_view value, std::size_t slot);
  [[nodiscard]] std::size_t slotOf(std::string_view value) const;
  void widenBounds(std::string_view values);
  template <typename Key>
  void widenBounds(std::string_view values, const Key& keyOf);

  const parquet::ColumnDescriptor& column_;
  /// Of a value; 0 for strings.
  std::size_t width_;

  // Of the page.
  Buffer<std::int16_t> definitions_;
  Buffer<std::int16_t> repetitions_;
  std::size_t entryCount_ = 0;
  std::size_t entryRoom_ = 0;
  Buffer<char> values_;
  std::size_t valueBytes_ = 0;
  std::size_t valueRoom_ = 0;
  std::size_t valueCount_ = 0;
  Buffer<std::uint32_t> codes_;

  // Of the chunk.
  EncodedChunk chunk_;
  bool usesDictionary_;
  /// The dictionary's values, with padding after them, and where each starts.
  Buffer<char> distinct_;
  std::vector<std::uint32_t> starts_{0};
  /// One more than a value's code, or 0, by its hash.
  std::vector<std::uint32_t> slots_;
  std::int64_t nullCount_ = 0;
  /// Readers disagree about where it lies, so then no bounds are given.
  bool hasNan_ = false;
  /// As values are encoded. Empty while there is none.
  std::string least_;
  std::string greatest_;
};

}  // namespace millrace::rt::pq
