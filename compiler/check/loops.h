#pragma once

// How a `for` becomes nodes, once its source and body are checked.

#include "compiler/tree/make.h"

namespace millrace::check {

/// Runs `body` with `item` set to each item of `source`; a null source has none.
/// Where the source only collects values for the loop to walk, the body runs in place of collecting each.
[[nodiscard]] tree::Node* loopOver(const tree::Make& make, tree::Node* source, tree::Variable* item, tree::Node* body);

}  // namespace millrace::check
