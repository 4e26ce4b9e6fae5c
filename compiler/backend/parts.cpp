#include "compiler/backend/parts.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/LineIterator.h>
#include <llvm/Support/Program.h>

#include "compiler/backend/llvm_errors.h"
#include "runtime/memory/sanitizer.h"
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

std::unique_ptr<llvm::MemoryBuffer> linkSharedLibrary(const llvm::MemoryBuffer& object) {
  llvm::SmallString<128> scratch;
  orThrow(llvm::errorCodeToError(llvm::sys::fs::createTemporaryFile("millrace-job", "", scratch)),
          "cannot create a temporary file");
  const llvm::FileRemover remover(scratch);
  const std::string path = scratch.c_str();
  writeFile(path, object.getBuffer());

  const std::string linker = bundlePath("ld.lld");
  std::vector<std::string> words = {linker, "-shared", "--build-id", "--eh-frame-hdr", "--no-undefined", "--as-needed"};
  // The sanitizer's own functions are in the executable.
  if (rt::kIsSanitized) words.insert(words.end(), {"-z", "undefs"});
  // The library takes the object's place: the linker renames its output over it.
  words.insert(words.end(), {path, "-o", path});
  for (const char* name : {"libc.so.6", "libm.so.6"}) words.push_back(bundlePath(name));
  for (const std::string& name : libraryNames()) words.push_back(bundlePath(name));
  std::string fault = "see its message above";
  if (llvm::sys::ExecuteAndWait(linker, std::vector<llvm::StringRef>(words.begin(), words.end()),
                                /*Env=*/{}, /*Redirects=*/{}, /*SecondsToWait=*/0, /*MemoryLimit=*/0, &fault) != 0) {
    throw std::runtime_error(linker + " failed: " + fault);
  }
  return readFile(path);
}

}  // namespace millrace::backend
