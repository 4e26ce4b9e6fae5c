#pragma once

#include <llvm/Support/MemoryBuffer.h>

#include <memory>

namespace millrace::backend {

/// Links against the libraries that the job will meet, so that a missing symbol shows now, and each gets its version.
/// Throws std::runtime_error.
[[nodiscard]] std::unique_ptr<llvm::MemoryBuffer> linkSharedLibrary(const llvm::MemoryBuffer& object);

}  // namespace millrace::backend
