#pragma once

#include <expected>
#include <string>

#include "compiler/plan/plan.h"

namespace millrace::optimize {

/// The columns that a combiner adds up.
using SumColumns = std::set<std::size_t>;

/// Shows that the step's combiner cannot change its reducer's answer, or says what stands in the way.
///
/// It holds where both are folds, the combiner emits one row with the key unchanged, and for each summary that the
/// reducer takes of a column, the combiner puts that same summary of that column back in it.
[[nodiscard]] std::expected<SumColumns, std::string> proveCombiner(tree::Program& program, const plan::Reduce& step,
                                                                   const tree::Function& combiner);

}  // namespace millrace::optimize
