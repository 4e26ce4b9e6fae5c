#pragma once

#include <llvm/Support/MemoryBuffer.h>

#include <memory>
#include <string>
#include <string_view>

namespace millrace::backend {

/// One script's place in the user's cache of machine code, which any number of processes may use at once. Where there
/// is no private folder for it, or no room, nothing is found and nothing is kept.
class CachedCode {
 public:
  /// `identity` is all that the code depends on, but for this compiler and this processor. If empty, nothing is cached.
  explicit CachedCode(std::string_view identity);

  [[nodiscard]] bool exists() const;
  /// Null if it is missing or damaged.
  [[nodiscard]] std::unique_ptr<llvm::MemoryBuffer> find() const;
  /// Makes room by removing what has gone unused for longest. Gives the file's path, or "".
  // NOLINTNEXTLINE(modernize-use-nodiscard): most callers only want it kept.
  std::string store(llvm::StringRef code) const;

 private:
  std::string folder_;
  std::string name_;
};

}  // namespace millrace::backend
