#include "runtime/storage/plugins.h"

#include <dlfcn.h>

#include <filesystem>
#include <format>
#include <utility>

#include "runtime/abi/error.h"

namespace millrace::rt {
namespace {

std::string_view nameOf(Plugin plugin) { return kPluginNames.at(std::to_underlying(plugin)); }

void* loadFromBesideRuntime(Plugin plugin) {
  const auto path = runtimeFolder() / std::format("libmillrace_{}.so", nameOf(plugin));
  if (void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL)) return library;
  throw JobError("cannot load a plug-in: " + printable(dlerror()));
}

void* (*loadLibrary)(Plugin) = loadFromBesideRuntime;

}  // namespace

void millrace_carry_plugin(void* (*load)(Plugin)) { loadLibrary = load; }

const void* loadPluginExports(Plugin plugin) {
  if (void* library = loadLibrary(plugin)) return dlsym(library, std::format("millrace_{}", nameOf(plugin)).c_str());
  throw JobError(plugin == Plugin::Parquet ? "this executable was built without Parquet\nhelp: build it without "
                                             "`--no-parquet`, and with format=\"parquet\" or a `.parquet` path"
                                           : "this executable was built without MongoDB\nhelp: build it without "
                                             "`--no-mongodb`, and with an address that does not end like a file");
}

std::filesystem::path runtimeFolder() {
  Dl_info runtime{};
  dladdr(reinterpret_cast<void*>(&runtimeFolder), &runtime);
  return std::filesystem::path(runtime.dli_fname).parent_path();
}

}  // namespace millrace::rt
