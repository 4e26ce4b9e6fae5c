// Writes a row of a sink's table to the task's output as text, in the task's RowStyle.
#pragma once

#include "compiler/codegen/row.h"
#include "compiler/plan/plan.h"

namespace millrace::codegen {

void writeCsvRow(Builder& b, const Row& row, const plan::Sink& sink);
void writeJsonRow(Builder& b, const Row& row, const plan::Sink& sink);

}  // namespace millrace::codegen
