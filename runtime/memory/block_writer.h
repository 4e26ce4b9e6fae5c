#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/memory/block.h"

namespace millrace::rt {

/// A run of whole rows, as text or as records, that keeps its block alive.
struct Piece {
  std::shared_ptr<Block> block;
  std::string_view bytes;
  /// After `reshuffle`: the partition that its rows are in.
  std::int64_t part = 0;
};

/// Where a task's rows go. A row is written in one reservation, so it never spans blocks.
class BlockWriter {
 public:
  /// Room for `size` bytes, which may be overrun by kPadding.
  char* reserve(std::size_t size) {
    if (static_cast<std::size_t>(limit_ - cursor_) < size) [[unlikely]]
      grow(size);
    unpoison(cursor_, size + kPadding);
    return cursor_;
  }
  /// Keeps what was written up to `end`.
  void commit(char* end) { cursor_ = end; }
  /// The rows from here on are in this partition.
  void enterPart(std::int64_t part) {
    if (part == part_) [[likely]]
      return;
    closePiece();
    part_ = part;
  }
  /// The size of the piece that is being written.
  [[nodiscard]] std::size_t openBytes() const { return static_cast<std::size_t>(cursor_ - pieceBegin_); }
  /// All that was committed since the last call.
  std::vector<Piece> take();

  /// Adds pieces that were written elsewhere.
  void append(std::vector<Piece> pieces);

  /// If set, it is given the pieces that wait to be taken each time that a block is full, and may move their bytes.
  std::function<void(std::span<Piece>)> onFull;

 private:
  void grow(std::size_t size);
  void closePiece();

  char* cursor_ = nullptr;
  char* limit_ = nullptr;
  char* pieceBegin_ = nullptr;
  std::int64_t part_ = 0;
  std::shared_ptr<Block> block_;
  std::vector<Piece> pieces_;
};

}  // namespace millrace::rt
