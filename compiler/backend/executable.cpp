// Builds an executable as runtime/launcher/bundle.h lays it out.

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>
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
#include "compiler/backend/linker.h"
#include "compiler/backend/llvm_errors.h"
#include "compiler/backend/machine_code.h"
#include "compiler/backend/parts.h"
#include "runtime/launcher/bundle.h"

namespace millrace::backend {
namespace {

namespace fs = std::filesystem;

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
