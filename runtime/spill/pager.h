#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "runtime/memory/block_writer.h"

namespace millrace::rt {

/// Blocks in a mapped temporary file, for bytes that must keep their addresses though they do not fit in memory. They
/// do not count against the limit: a thread unmaps their pages again as they are touched, and the kernel keeps only
/// what it has room for. Reading them in order is fast, and at random it is slow. Any threads may use it.
class Pager {
 public:
  explicit Pager(std::string tempDir) : tempDir_(std::move(tempDir)) {}

  /// Throws JobError, like the others.
  [[nodiscard]] Block allocate(std::size_t size);
  /// The same from the pool, if that has room to spare.
  [[nodiscard]] Block allocateAnywhere(std::size_t size);
  /// Moves a piece's bytes there, unless they are there already.
  void pageOut(Piece& piece);
  /// In parallel.
  void pageOut(std::span<Piece> pieces);

 private:
  class Mapping;

  std::shared_ptr<Mapping> mapping();

  std::string tempDir_;
  std::mutex mutex_;
  /// Its blocks keep it.
  std::weak_ptr<Mapping> mapping_;
};

/// Says that some bytes of a paged block will not be needed soon. A thread that passes over many says so, since it can
/// outrun the one that unmaps them.
void setAside(std::string_view paged);

/// Rows in order, which are paged out as memory gets short.
class Spool {
 public:
  explicit Spool(Pager& pager) : pager_(pager) {}

  void add(Piece piece);
  [[nodiscard]] std::vector<Piece> take() && { return std::move(pieces_); }

 private:
  Pager& pager_;
  std::vector<Piece> pieces_;
  std::size_t pagedCount_ = 0;
  std::size_t heldBytes_ = 0;
};

}  // namespace millrace::rt
