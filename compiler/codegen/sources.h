#pragma once

// The loop of a stage: it walks one view of its source, and hands the address of each row, borrowed, to `next`.

#include "compiler/codegen/builder.h"
#include "compiler/plan/stages.h"

namespace millrace::codegen {

void emitSource(Builder& b, const plan::Scan& scan, llvm::Value* view, llvm::Function* next);
/// The rows here are those that the reducer emits.
void emitSource(Builder& b, const plan::Shuffle* shuffle, llvm::Value* view, llvm::Function* next);
void emitSource(Builder& b, const plan::Kept* kept, llvm::Value* view, llvm::Function* next);

}  // namespace millrace::codegen
