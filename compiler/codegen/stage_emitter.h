#pragma once

#include "compiler/codegen/builder.h"
#include "compiler/plan/stages.h"

namespace millrace::codegen {

/// Generates the stage's loops, and gives the rt::Stage that describes them.
[[nodiscard]] llvm::Constant* describeStage(ModuleBuilder& module, const plan::Stage& stage);

}  // namespace millrace::codegen
