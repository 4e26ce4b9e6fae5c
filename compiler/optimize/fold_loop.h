#pragma once

#include <vector>

#include "compiler/tree/make.h"

namespace millrace::optimize {

/// Rewrites the body of a loop over rows, so that where it keeps a least, greatest, best or last value in a variable
/// from outside, it gives the value to an accumulator instead. Sums are in that form already.
///
/// Returns the statements that, run after the loop, leave those variables as the loop would have. That holds only if
/// the body no longer mentions them: an update of any other shape is left as it is, for the caller to find.
[[nodiscard]] std::vector<tree::Node*> accumulateUpdates(const tree::Make& make, tree::Node* body);

}  // namespace millrace::optimize
