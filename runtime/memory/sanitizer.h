#pragma once

// AddressSanitizer knows only of what malloc gives. In the `sanitize` build, every block and every value on a heap
// therefore comes from there, and whoever hands out parts of a block says which. In any other build this is no code.

#include <cstddef>

#ifdef MILLRACE_SANITIZE
#include <sanitizer/asan_interface.h>
#endif

namespace millrace::rt {

#ifdef MILLRACE_SANITIZE
inline constexpr bool kIsSanitized = true;
inline void poison(const void* memory, std::size_t size) { __asan_poison_memory_region(memory, size); }
inline void unpoison(const void* memory, std::size_t size) {
  if (memory != nullptr) __asan_unpoison_memory_region(memory, size);
}
#else
inline constexpr bool kIsSanitized = false;
/// Makes it an error to touch these bytes.
inline void poison(const void* /*memory*/, std::size_t /*size*/) {}
/// Allows it again. `memory` may be null.
inline void unpoison(const void* /*memory*/, std::size_t /*size*/) {}
#endif

}  // namespace millrace::rt
