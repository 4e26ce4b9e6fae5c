#pragma once

#include <span>

#include "compiler/codegen/builder.h"
#include "compiler/plan/stages.h"

namespace millrace::codegen {

/// Generates each stage's loop and its rt::Stage, and emits the top-level code that has the runtime run them.
void runStages(Builder& b, std::span<const plan::Stage> stages);

}  // namespace millrace::codegen
