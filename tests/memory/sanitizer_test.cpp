// That the sanitizer sees through the project's own allocators. Other builds have nothing to test.

#include "runtime/memory/sanitizer.h"

#ifdef MILLRACE_SANITIZE

#include <gtest/gtest.h>

#include "runtime/memory/block_writer.h"
#include "runtime/memory/heap.h"

namespace millrace::rt {
namespace {

void read(const void* memory, std::size_t offset) {
  [[maybe_unused]] const char byte = static_cast<const volatile char*>(memory)[offset];
}

void expectEndsAfterPadding(const void* memory, std::size_t size) {
  read(memory, size + kPadding - 1);
  EXPECT_DEATH(read(memory, size + kPadding), "AddressSanitizer");
}

TEST(Sanitizer, SeesPastThePadding) {
  expectEndsAfterPadding(Block(5).data(), 5);
  expectEndsAfterPadding(Block(kBlockBytes / 2).data(), kBlockBytes / 2);
  expectEndsAfterPadding(Heap().allocate(20), 20);
  expectEndsAfterPadding(BlockWriter().reserve(3), 3);
}

TEST(Sanitizer, SeesWhatWasFreed) {
  const char* block = Block(Block::kStandardSize).data();
  EXPECT_DEATH(read(block, 0), "use-after-free");
  Heap heap;
  void* value = heap.allocate(32);
  heap.free(value, 32);
  EXPECT_DEATH(read(value, 0), "use-after-free");
}

TEST(Sanitizer, SeesAWriteToAValuesPadding) {
  Heap heap;
  auto* value = static_cast<char*>(heap.allocate(32));
  value[32] = 0;
  EXPECT_DEATH(heap.free(value, 32), "written past its end");
}

}  // namespace
}  // namespace millrace::rt

#endif
