#pragma once

#include "compiler/codegen/module_builder.h"
#include "compiler/plan/stages.h"

namespace millrace::codegen {

/// An array of rt::PortableStage, one for each of the schedule's stages.
[[nodiscard]] llvm::Constant* describePortableStages(ModuleBuilder& module, const tree::Program& program,
                                                     const plan::Schedule& schedule);

}  // namespace millrace::codegen
