#include "runtime/shuffle/fold_index.h"

#include <cstring>

namespace millrace::rt {

FoldIndex::FoldIndex() : slots_(bytes::leadingMask(0)) {}

FoldIndex::FoldIndex(std::size_t buckets) : offsetMask_((buckets - 1) * kBucketBytes), memory_(buckets * kBucketBytes) {
  slots_ = static_cast<const char*>(std::memset(memory_.data(), 0, buckets * kBucketBytes));
}

}  // namespace millrace::rt
