#pragma once

#include <expected>
#include <string>

#include "compiler/plan/stages.h"

namespace millrace::optimize {

/// Splits `block`, the reducer or combiner of `step`, into a fold, so that its rows need not be shuffled.
/// That works where it learns of `rows` only through accumulators. The block itself is left as it is.
///
/// Ensures: the fold emits what the block does, and fails only where the block would.
/// The error says what prevents it, as a clause such as "line 7 emits inside the loop over the rows".
[[nodiscard]] std::expected<plan::Fold, std::string> deriveFold(tree::Program& program, const plan::Reduce& step,
                                                                const tree::Function& block);

}  // namespace millrace::optimize
