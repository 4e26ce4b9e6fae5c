#include "compiler/backend/parts.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/LineIterator.h>

#include "compiler/backend/llvm_errors.h"
#include "runtime/storage/plugins.h"

namespace millrace::backend {

std::string bundlePath(llvm::StringRef name) { return rt::runtimeFolder() / "bundle" / name.str(); }

std::unique_ptr<llvm::MemoryBuffer> readFile(const std::string& path) {
  return orThrow(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path)), "cannot read " + path);
}

void writeFile(const std::string& path, llvm::StringRef bytes) {
  const std::string what = "cannot write " + path;
  // A random name of its own, since a `%` in the path would be taken for part of the pattern.
  llvm::SmallString<16> suffix;
  llvm::sys::fs::createUniquePath(".%%%%%%%%", suffix, /*MakeAbsolute=*/false);
  const std::string partial = path + suffix.c_str();
  int descriptor = -1;
  orThrow(llvm::errorCodeToError(llvm::sys::fs::openFileForWrite(partial, descriptor, llvm::sys::fs::CD_CreateNew,
                                                                 llvm::sys::fs::OF_None, llvm::sys::fs::all_all)),
          what);
  const llvm::FileRemover remover(partial);
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
  stream << bytes;
  stream.close();
  const std::error_code error = stream.has_error() ? stream.error() : llvm::sys::fs::rename(partial, path);
  stream.clear_error();
  orThrow(llvm::errorCodeToError(error), what);
}

std::vector<std::string> libraryNames(llvm::StringRef listName) {
  const auto list = readFile(bundlePath(listName));
  std::vector<std::string> names;
  for (llvm::line_iterator line(*list); !line.is_at_end(); ++line) names.push_back(line->str());
  return names;
}

}  // namespace millrace::backend
