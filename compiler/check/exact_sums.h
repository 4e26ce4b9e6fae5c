#pragma once

#include "compiler/tree/make.h"

namespace millrace::check {

/// Makes exact the sums in all variables, and fields of variables, that `loop` does nothing with but add to.
[[nodiscard]] tree::Node* withExactSums(const tree::Make& make, tree::Node* loop);

}  // namespace millrace::check
