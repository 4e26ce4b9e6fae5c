#include "runtime/values/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace millrace::rt {

std::uint64_t rt_hash_long_str(Str text) { return XXH3_64bits(text.data, text.size); }

}  // namespace millrace::rt
