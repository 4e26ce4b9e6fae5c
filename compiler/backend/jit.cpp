#include <dlfcn.h>
#include <llvm/ExecutionEngine/Orc/Core.h>
#include <llvm/ExecutionEngine/Orc/EPCDynamicLibrarySearchGenerator.h>
#include <llvm/ExecutionEngine/Orc/RTDyldObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>
#include <llvm/ExecutionEngine/SectionMemoryManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>
#include <utility>

#include "compiler/backend/backend.h"
#include "compiler/backend/code_cache.h"
#include "compiler/backend/linker.h"
#include "compiler/backend/llvm_errors.h"
#include "compiler/backend/machine_code.h"
#include "compiler/backend/optimizer.h"
#include "runtime/launcher/files.h"

namespace millrace::backend {
namespace {

namespace orc = llvm::orc;

constexpr const char* kCannotLoad = "cannot load the compiled script";

/// Keeps an object's sections in one piece, so that they are within reach of each other. It also registers the unwind
/// tables.
class OnePiece final : public llvm::SectionMemoryManager {
 public:
  OnePiece() : SectionMemoryManager(nullptr, /*ReserveAlloc=*/true) {}

  /// The linker adds an address to the data for each outside function that is called, and does not count those. They
  /// take less room than the calls and their stubs.
  void reserveAllocationSpace(std::uintptr_t code, llvm::Align codeAlign, std::uintptr_t constants,
                              llvm::Align constantsAlign, std::uintptr_t data, llvm::Align dataAlign) override {
    SectionMemoryManager::reserveAllocationSpace(code, codeAlign, constants, constantsAlign, data + code, dataAlign);
  }
};

/// Links objects into this process, against the runtime library and whatever else it has loaded.
class Jit {
 public:
  Jit()
      : session_(orThrow(orc::SelfExecutorProcessControl::Create(), kCannotLoad)),
        linker_(session_, [](const llvm::MemoryBuffer& /*object*/) { return std::make_unique<OnePiece>(); }) {}

  const rt::Program& load(std::unique_ptr<llvm::MemoryBuffer> object) {
    orc::JITDylib& script = session_.createBareJITDylib("script" + std::to_string(++scriptCount_));
    script.addGenerator(orThrow(orc::EPCDynamicLibrarySearchGenerator::GetForTargetProcess(session_), kCannotLoad));
    orThrow(linker_.add(script, std::move(object)), kCannotLoad);
    return *orThrow(session_.lookup({&script}, rt::kProgramSymbol), kCannotLoad).toPtr<const rt::Program*>();
  }

 private:
  orc::ExecutionSession session_;
  /// JITLink takes seconds over the dependencies among a thousand functions.
  orc::RTDyldObjectLinkingLayer linker_;
  int scriptCount_ = 0;
};

const rt::Program& load(std::unique_ptr<llvm::MemoryBuffer> object) {
  // Never destroyed: the runtime's threads may refer to generated code until the process ends.
  static Jit& jit = *new Jit;
  return jit.load(std::move(object));
}

std::unique_ptr<llvm::MemoryBuffer> compile(codegen::Unit unit) {
  return compileToObject(*unit.module, *hostMachine(unit.isQuick));
}

}  // namespace

const rt::Program& loadProgram(codegen::Unit unit) { return load(compile(std::move(unit))); }

const rt::Program& loadProgram(std::string_view identity, const std::function<codegen::Unit()>& generate) {
  const CachedCode cached(identity);
  std::unique_ptr<llvm::MemoryBuffer> object = cached.find();
  if (object == nullptr) {
    object = compile(generate());
    cached.store(object->getBuffer());
  }
  return load(std::move(object));
}

bool isCached(std::string_view identity) { return CachedCode(identity).exists(); }

const rt::Program& loadForDebugging(std::string_view identity, codegen::Unit unit) {
  const auto library = linkSharedLibrary(*compile(std::move(unit)));
  // A profiler reads the file after the job has ended, which it cannot do with one in memory.
  std::string path = CachedCode(identity).store(library->getBuffer());
  if (path.empty()) path = launcher::storeInMemory("job.so", library->getBuffer());
  void* loaded = dlopen(path.c_str(), RTLD_NOW);
  if (loaded == nullptr) throw std::runtime_error(std::string(kCannotLoad) + ": " + dlerror());
  return *static_cast<const rt::Program*>(dlsym(loaded, rt::kProgramSymbol));
}

std::string optimizedIr(codegen::Unit unit) {
  optimize(*unit.module, *hostMachine());
  std::string text;
  llvm::raw_string_ostream(text) << *unit.module;
  return text;
}

}  // namespace millrace::backend
