#pragma once

// LLVM returns errors, and the back end throws them.

#include <llvm/Support/Error.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace millrace::backend {

inline void orThrow(llvm::Error error, const std::string& what) {
  if (error) throw std::runtime_error(what + ": " + llvm::toString(std::move(error)));
}

template <typename T>
T orThrow(llvm::Expected<T> result, const std::string& what) {
  orThrow(result.takeError(), what);
  return std::move(*result);
}

}  // namespace millrace::backend
