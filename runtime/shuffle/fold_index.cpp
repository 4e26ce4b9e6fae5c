#include "runtime/shuffle/fold_index.h"

#include <cstring>

namespace millrace::rt {

FoldIndex::FoldIndex() : slots_(bytes::leadingMask(0)) {}

FoldIndex::FoldIndex(std::size_t slots) : offsetMask_((slots - 1) * kSlotBytes), memory_(slots * kSlotBytes) {
  slots_ = memory_.data();
  clear();
}

void FoldIndex::clear() {
  if (memory_.data() != nullptr) std::memset(memory_.data(), 0, slots() * kSlotBytes);
}

}  // namespace millrace::rt
