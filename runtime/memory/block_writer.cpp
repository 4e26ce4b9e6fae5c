#include "runtime/memory/block_writer.h"

#include <algorithm>
#include <utility>

namespace millrace::rt {

std::vector<Piece> BlockWriter::take() {
  closePiece();
  return std::exchange(pieces_, {});
}

void BlockWriter::append(std::vector<Piece> pieces) {
  closePiece();
  pieces_.append_range(std::move(pieces));
}

void BlockWriter::grow(std::size_t size) {
  closePiece();
  if (onFull) onFull(pieces_);
  block_ = std::make_shared<Block>(std::max(size, Block::kStandardSize));
  block_->poisonAll();
  cursor_ = pieceBegin_ = block_->data();
  limit_ = cursor_ + block_->size();
}

void BlockWriter::closePiece() {
  if (cursor_ != pieceBegin_) pieces_.push_back({.block = block_, .bytes = {pieceBegin_, cursor_}, .part = part_});
  pieceBegin_ = cursor_;
}

}  // namespace millrace::rt
