#include "runtime/formats/parquet_plugin.h"

#include <dlfcn.h>
#include <filesystem>
#include "runtime/abi/carried_plugin.h"

namespace millrace::rt {

namespace {

void* loadFromBesideRuntime() {
  Dl_info runtime{};
  dladdr(reinterpret_cast<void*>(&millrace_carry_plugin), &runtime);
  const std::filesystem::path path = std::filesystem::path(runtime.dli_fname).replace_filename(kParquetLibrary);
  if (void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL)) return library;
  throw JobError("cannot load the support for Parquet: " + printable(dlerror()));
}

void* (*loadPlugin)() = loadFromBesideRuntime;

}  // namespace

void millrace_carry_plugin(void* (*load)()) { loadPlugin = load; }

const ParquetPlugin& parquetPlugin() {
  static void* const kLibrary = loadPlugin();
  if (kLibrary == nullptr) {
    throw JobError(
        "this executable was built without Parquet\nhelp: build it without `--no-parquet`, and with format=\"parquet\" "
        "or a `.parquet` path");
  }
  return *static_cast<const ParquetPlugin*>(dlsym(kLibrary, kParquetSymbol));
}

}  // namespace millrace::rt
