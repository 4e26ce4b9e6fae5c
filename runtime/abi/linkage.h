#pragma once

// How generated code reaches the runtime. It calls only functions named `rt_…`, declared in a header with one of these
// macros, and takes their prototypes from the bitcode that the build makes of those headers.
//
// Parameters are, in order: `Task&` if wanted, then `Site` if wanted (only after a Task), then the arguments.
// `int`, `float`, `bool` and `string` are int64_t, double, bool and Str. Arguments are borrowed and results are owned.
// A function whose result is `T?` returns false for null, and otherwise stores it through a last parameter `T&`.

/// Lives in the runtime library.
#define MR_EXPORT extern "C" __attribute__((visibility("default")))

/// Small and hot: defined in its header, and inlined into generated code.
#define MR_INLINE extern "C" inline __attribute__((always_inline))
