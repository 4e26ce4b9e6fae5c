#pragma once

#include "compiler/codegen/scout.h"

namespace millrace::codegen {

/// Whether its loop parses delimited fields, where a view has those in place of cells.
[[nodiscard]] bool takesFields(const plan::Scan& scan);

/// As emitSource(), for an rt::FileView.
void scanFiles(Builder& b, const plan::Scan& scan, llvm::Value* view, const Scout& scout, llvm::Function* next);

/// rt::Feed::mayMatch, or null.
[[nodiscard]] llvm::Function* defineMayMatch(ModuleBuilder& module, const plan::Scan& scan);

/// rt::Feed::giveConditions, or null.
[[nodiscard]] llvm::Function* defineGiveConditions(ModuleBuilder& module, const plan::Scan& scan);

}  // namespace millrace::codegen
