#pragma once

#include "compiler/codegen/row.h"
#include "compiler/plan/plan.h"

namespace millrace::codegen {

/// Writes a row of the sink's table to the task's output, in whichever of the sink's forms the task's RowStyle says.
void writeOutputRow(Builder& b, const Row& row, const plan::Sink& sink);

}  // namespace millrace::codegen
