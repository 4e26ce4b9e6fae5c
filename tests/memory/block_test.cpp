#include "runtime/memory/block.h"

#include <gtest/gtest.h>

#include <new>
#include <utility>
#include <vector>

#include "runtime/memory/memory_limit.h"

namespace millrace::rt {
namespace {

TEST(Block, StaysWithinTheLimit) {
  const std::size_t usual = std::exchange(memoryLimit(), 8 * kBlockBytes);
  std::vector<Block> held;
  for (int i = 0; i < 8; ++i) held.emplace_back(Block::kStandardSize);
  EXPECT_THROW(Block{kBlockBytes}, std::bad_alloc);
  for (std::size_t i = 0; i < overdraftBytes() / kBlockBytes; ++i) held.emplace_back(Block::kStandardSize);
  EXPECT_THROW(Block{Block::kStandardSize}, std::bad_alloc);
  EXPECT_THROW(Block{overdraftBytes() % kBlockBytes}, std::bad_alloc);

  // Blocks that the pool keeps for reuse make way for one of another size.
  held.clear();
  EXPECT_GE(Block(7 * kBlockBytes).size(), 7 * kBlockBytes);
  EXPECT_THROW(Block{8 * kBlockBytes}, std::bad_alloc);
  memoryLimit() = usual;
}

}  // namespace
}  // namespace millrace::rt
