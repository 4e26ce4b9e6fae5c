#include "compiler/backend/linker.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "compiler/backend/parts.h"
#include "runtime/memory/sanitizer.h"

namespace millrace::backend {

std::unique_ptr<llvm::MemoryBuffer> linkSharedLibrary(const llvm::MemoryBuffer& object) {
  // The code may hold a password, and the linker's output is open to all, so it goes in a folder that is not.
  std::string folder = std::filesystem::temp_directory_path() / "millrace-job-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), "cannot create " + folder);
  const llvm::scope_exit remover([&] { std::ignore = llvm::sys::fs::remove_directories(folder); });
  const std::string path = folder + "/job";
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
