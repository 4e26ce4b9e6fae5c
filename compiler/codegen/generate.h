#pragma once

#include "compiler/codegen/style.h"
#include "compiler/codegen/unit.h"
#include "compiler/plan/stages.h"

namespace millrace::codegen {

/// Requires a program that has been through every pass.
[[nodiscard]] Unit generate(const tree::Program& program, const plan::Schedule& schedule, const Style& style = {});

}  // namespace millrace::codegen
