// The start of every built executable. It needs only the C library: it loads the runtime and the job from the end of
// its own file, and runs the job.

#include <dlfcn.h>
#include <sys/auxv.h>
#include <unistd.h>
#include <zstd.h>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "runtime/abi/carried_library.h"
#include "runtime/abi/carried_plugin.h"
#include "runtime/abi/program.h"
#include "runtime/launcher/bundle.h"
#include "runtime/launcher/cache.h"
#include "runtime/launcher/files.h"

namespace millrace::launcher {
namespace {

[[noreturn]] void fail(const std::string& why) {
  std::ignore = writeAll(STDERR_FILENO, "error: this job cannot start: " + why + "\n");
  std::_Exit(EXIT_FAILURE);
}

[[noreturn]] void failAsDamaged() {
  fail("its executable is unreadable or incomplete\nhelp: copy or build it again, and do not `strip` it");
}

std::string ownPath() {
  constexpr const char* kLink = "/proc/self/exe";
  return access(kLink, F_OK) == 0 ? kLink : reinterpret_cast<const char*>(getauxval(AT_EXECFN));
}

template <typename T>
T takeLast(std::string_view& bytes) {
  if (bytes.size() < sizeof(T)) failAsDamaged();
  T value{};
  std::memcpy(&value, bytes.data() + bytes.size() - sizeof(T), sizeof(T));
  bytes.remove_suffix(sizeof(T));
  return value;
}

std::vector<bundle::Entry> entriesOf(std::string_view executable) {
  const auto trailer = takeLast<bundle::Trailer>(executable);
  if (trailer.magic != bundle::Trailer::kMagic) failAsDamaged();
  std::vector<bundle::Entry> entries;
  while (entries.size() < trailer.entryCount) {
    const auto entry = takeLast<bundle::Entry>(executable);
    const bool inside = entry.offset <= executable.size() && entry.size <= executable.size() - entry.offset;
    if (!inside || entry.name.back() != '\0') failAsDamaged();
    entries.insert(entries.begin(), entry);
  }
  return entries;
}

bundle::Role jobForThisProcessor() {
  if (!__builtin_cpu_supports("x86-64-v2")) fail("it needs a processor with SSE 4.2 (x86-64-v2)");
  return __builtin_cpu_supports("x86-64-v3") ? bundle::Role::Avx2Job : bundle::Role::BaselineJob;
}

template <typename T>
T& loaded(const char* symbol) {
  void* address = dlsym(RTLD_DEFAULT, symbol);
  if (address == nullptr) failAsDamaged();
  return *reinterpret_cast<T*>(address);
}

/// Gives the path that it was loaded from. Libraries loaded later find it by its soname, whatever that path is.
std::string load(const std::string& cache, const std::string& name, std::string_view bytes, int mode) {
  const auto loads = [&](const std::string& path) { return !path.empty() && dlopen(path.c_str(), mode) != nullptr; };
  // The cache may be full, read-only, or mounted without the right to execute.
  if (std::string path = cache.empty() ? "" : storeInCache(cache, name, bytes); loads(path)) return path;
  std::string inMemory = storeInMemory(name, bytes);
  if (loads(inMemory)) return inMemory;
  const std::string cause = inMemory.empty() ? std::strerror(errno) : dlerror();
  fail("its libraries cannot be unpacked and loaded: " + cause +
       "\nhelp: unless another library is missing, set XDG_CACHE_HOME to a folder of your own");
}

void loadForeign(const std::string& cache, const bundle::Entry& entry, std::string_view bytes) {
  if (!bytes.contains('\0')) failAsDamaged();
  const std::string origin(bytes.substr(0, bytes.find('\0')));
  bytes.remove_prefix(origin.size() + 1);
  const std::string path = bytes.empty() ? origin : load(cache, entry.name.data(), bytes, RTLD_NOW | RTLD_LOCAL);
  loaded<decltype(rt::millrace_carry_library)>("millrace_carry_library")(
      entry.role == bundle::Role::DeclaredLibrary ? origin.c_str() : "", path.c_str());
}

std::string unpack(std::string_view frame) {
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size >= ZSTD_CONTENTSIZE_ERROR) failAsDamaged();
  std::string bytes(size, '\0');
  if (ZSTD_decompress(bytes.data(), bytes.size(), frame.data(), frame.size()) != size) failAsDamaged();
  return bytes;
}

/// These are too large to unpack and compare on each run, so a copy in the cache is trusted if it has the right size.
void* loadPlugin(rt::Plugin plugin) {
  const MappedFile self(ownPath());
  const std::string cache = privateCacheFolder();
  void* last = nullptr;
  for (const bundle::Entry& entry : entriesOf(self.bytes())) {
    if (entry.role != bundle::roleOf(plugin)) continue;
    constexpr int kMode = RTLD_LAZY | RTLD_LOCAL;
    const std::string_view frame = self.bytes().substr(entry.offset, entry.size);
    const std::string known =
        findInCache(cache, entry.name.data(), ZSTD_getFrameContentSize(frame.data(), frame.size()));
    last = known.empty() ? nullptr : dlopen(known.c_str(), kMode);
    if (last == nullptr) last = dlopen(load(cache, entry.name.data(), unpack(frame), kMode).c_str(), kMode);
  }
  return last;
}

void loadBundle() {
  const bundle::Role job = jobForThisProcessor();
  const MappedFile self(ownPath());
  const std::string cache = privateCacheFolder();
  for (const bundle::Entry& entry : entriesOf(self.bytes())) {
    const std::string_view bytes = self.bytes().substr(entry.offset, entry.size);
    // Only a job's first run adds much to the cache.
    if (entry.role == job && findInCache(cache, entry.name.data(), bytes.size()).empty()) pruneLibraries(cache);
    if (entry.role == bundle::Role::Library || entry.role == job) {
      load(cache, entry.name.data(), bytes, RTLD_LAZY | RTLD_GLOBAL);
    } else if (entry.role == bundle::Role::GivenLibrary || entry.role == bundle::Role::DeclaredLibrary) {
      loadForeign(cache, entry, bytes);
    }
  }
}

}  // namespace
}  // namespace millrace::launcher

int main(int argc, char** argv) {
  namespace launcher = millrace::launcher;
  namespace rt = millrace::rt;
  // Under a limit on file size, a write should fail rather than kill the process.
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  launcher::loadBundle();
  launcher::loaded<decltype(rt::millrace_carry_plugin)>("millrace_carry_plugin")(launcher::loadPlugin);
  const auto& program = launcher::loaded<const rt::Program>(rt::kProgramSymbol);
  return launcher::loaded<decltype(rt::millrace_run)>("millrace_run")(program, argc, argv);
}
