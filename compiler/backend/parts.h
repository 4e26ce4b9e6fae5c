// The files that executables are made of. Functions throw std::runtime_error.
#pragma once

#include <llvm/Support/MemoryBuffer.h>

#include <memory>
#include <string>
#include <vector>

namespace millrace::backend {

/// Of a file in `lib/millrace/bundle`, which is found from where the runtime library is.
[[nodiscard]] std::string bundlePath(llvm::StringRef name);
/// The runtime or a plug-in, and the libraries that it needs, in the order of loading.
[[nodiscard]] std::vector<std::string> libraryNames(llvm::StringRef listName = "libraries.txt");

[[nodiscard]] std::unique_ptr<llvm::MemoryBuffer> readFile(const std::string& path);
/// Replaces `path` in one step, with a file that may be executed.
void writeFile(const std::string& path, llvm::StringRef bytes);

}  // namespace millrace::backend
