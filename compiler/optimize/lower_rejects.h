#pragma once

#include <span>

#include "compiler/plan/stages.h"

namespace millrace::optimize {

/// Makes `reject` return from each function up to the block, so that a bad row costs no exception and leaks nothing.
///
/// Requires: `functions` are all that are in use.
/// Ensures:  a mapper's rows go no further until it has ended without rejecting, since a fold could not be undone.
void lowerRejects(tree::Program& program, const plan::Plan& plan, std::span<tree::Function* const> functions);

}  // namespace millrace::optimize
