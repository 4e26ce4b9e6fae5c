// Builds an executable as runtime/launcher/bundle.h lays it out.

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/LineIterator.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <algorithm>
#include <cassert>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

#include "compiler/backend/backend.h"
#include "compiler/backend/llvm_errors.h"
#include "compiler/backend/machine_code.h"
#include "runtime/launcher/bundle.h"

namespace millrace::backend {
namespace {

namespace fs = std::filesystem;

std::string bundlePath(llvm::StringRef name) { return MILLRACE_BUNDLE_DIR "/" + name.str(); }

std::unique_ptr<llvm::MemoryBuffer> readFile(const std::string& path) {
  return orThrow(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path)), "cannot read " + path);
}

/// Replaces `path` in one step, with a file that may be executed.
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

/// The runtime or a plug-in, and the libraries that it needs, in the order of loading.
std::vector<std::string> libraryNames(llvm::StringRef listName = "libraries.txt") {
  const auto list = readFile(bundlePath(listName));
  std::vector<std::string> names;
  for (llvm::line_iterator line(*list); !line.is_at_end(); ++line) names.push_back(line->str());
  return names;
}

/// Links against the libraries that the job will meet, so that a missing symbol shows now, and each gets its version.
std::unique_ptr<llvm::MemoryBuffer> linkSharedLibrary(const llvm::MemoryBuffer& object) {
  llvm::SmallString<128> scratch;
  orThrow(llvm::errorCodeToError(llvm::sys::fs::createTemporaryFile("millrace-job", "", scratch)),
          "cannot create a temporary file");
  const llvm::FileRemover remover(scratch);
  const std::string path = scratch.c_str();
  writeFile(path, object.getBuffer());

  std::vector<std::string> words = {MILLRACE_LINKER, "-shared", "--eh-frame-hdr", "--no-undefined", "--as-needed"};
  // The library takes the object's place: the linker renames its output over it.
  words.insert(words.end(), {path, "-o", path});
  for (const char* name : {"libc.so.6", "libm.so.6"}) words.push_back(fs::path(MILLRACE_GLIBC_DIR) / name);
  for (const std::string& name : libraryNames()) words.push_back(bundlePath(name));
  std::string fault = "see its message above";
  if (llvm::sys::ExecuteAndWait(MILLRACE_LINKER, std::vector<llvm::StringRef>(words.begin(), words.end()),
                                /*Env=*/{}, /*Redirects=*/{}, /*SecondsToWait=*/0, /*MemoryLimit=*/0, &fault) != 0) {
    throw std::runtime_error(MILLRACE_LINKER " failed: " + fault);
  }
  return readFile(path);
}

class Bundle {
 public:
  Bundle() : bytes_(readFile(bundlePath("launcher"))->getBuffer()) {}

  void add(bundle::Role role, const std::string& name, llvm::StringRef content) {
    const std::string cacheName = llvm::utohexstr(llvm::xxh3_64bits(content), /*LowerCase=*/true, 16) + "-" + name;
    bundle::Entry entry = {.offset = bytes_.size(), .size = content.size(), .role = role};
    assert(cacheName.size() < entry.name.size());
    std::ranges::copy(cacheName, entry.name.begin());
    entries_.push_back(entry);
    bytes_ += content;
  }

  void addJob(bundle::Role role, const llvm::Module& module, const std::string& level) {
    const auto object = compileToObject(*llvm::CloneModule(module), *portableMachine(level));
    add(role, "job-" + level + ".so", linkSharedLibrary(*object)->getBuffer());
  }

  void addForeign(const ForeignLibrary& library) {
    const bool isCarried = library.path.contains('/');
    add(library.isDeclared ? bundle::Role::DeclaredLibrary : bundle::Role::GivenLibrary, "extern.so",
        library.path + '\0' + (isCarried ? readFile(library.path)->getBuffer().str() : ""));
  }

  std::string finish() && {
    for (const bundle::Entry& entry : entries_) append(entry);
    append(bundle::Trailer{.entryCount = entries_.size()});
    return std::move(bytes_);
  }

 private:
  template <typename T>
  void append(const T& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof(T));
  }

  std::string bytes_;
  std::vector<bundle::Entry> entries_;
};

/// Where to write `output`: through a symbolic link, and never over a folder or a device.
std::string destinationOf(const fs::path& output) {
  std::error_code error;
  const fs::file_status status = fs::status(output, error);
  if (!fs::exists(status)) return output;
  if (!fs::is_regular_file(status)) {
    throw std::runtime_error("cannot write " + output.string() + ": it is " +
                             (fs::is_directory(status) ? "a folder" : "not a regular file"));
  }
  return fs::is_symlink(output) ? fs::canonical(output) : output;
}

}  // namespace

void buildExecutable(codegen::Unit unit, const fs::path& output, std::span<const ForeignLibrary> libraries,
                     const std::set<rt::Plugin>& plugins) {
  const std::string destination = destinationOf(output);
  Bundle executable;
  for (const std::string& name : libraryNames())
    executable.add(bundle::Role::Library, name, readFile(bundlePath(name))->getBuffer());
  for (const rt::Plugin plugin : plugins) {
    for (const std::string& name : libraryNames(std::string(rt::kPluginNames.at(std::to_underlying(plugin))) + ".txt"))
      executable.add(bundle::roleOf(plugin), name, readFile(bundlePath(name + ".zst"))->getBuffer());
  }
  for (const ForeignLibrary& library : libraries) executable.addForeign(library);
  executable.addJob(bundle::Role::BaselineJob, *unit.module, "x86-64-v2");
  executable.addJob(bundle::Role::Avx2Job, *unit.module, "x86-64-v3");
  writeFile(destination, std::move(executable).finish());
}

}  // namespace millrace::backend
