// The start of every built executable. It needs only the C library: it loads the runtime and the job from the end of
// its own file, and runs the job.

#include <dlfcn.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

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

/// Libraries loaded later find this one by its soname, whatever its path.
bool load(const std::string& path) { return !path.empty() && dlopen(path.c_str(), RTLD_LAZY | RTLD_GLOBAL) != nullptr; }

void loadBundle() {
  const bundle::Role job = jobForThisProcessor();
  const MappedFile self(ownPath());
  const std::string cache = privateCacheFolder();
  for (const bundle::Entry& entry : entriesOf(self.bytes())) {
    if (entry.role != bundle::Role::Library && entry.role != job) continue;
    const std::string name = entry.name.data();
    const std::string_view bytes = self.bytes().substr(entry.offset, entry.size);
    // The cache may be full, read-only, or mounted without the right to execute.
    if (!cache.empty() && load(storeInCache(cache, name, bytes))) continue;
    const std::string inMemory = storeInMemory(name, bytes);
    if (!load(inMemory)) {
      const std::string cause = inMemory.empty() ? std::strerror(errno) : dlerror();
      fail("its libraries cannot be unpacked: " + cause + "\nhelp: set XDG_CACHE_HOME to a folder of your own");
    }
  }
}

template <typename T>
T& loaded(const char* symbol) {
  void* address = dlsym(RTLD_DEFAULT, symbol);
  if (address == nullptr) failAsDamaged();
  return *reinterpret_cast<T*>(address);
}

}  // namespace
}  // namespace millrace::launcher

int main(int argc, char** argv) {
  namespace launcher = millrace::launcher;
  namespace rt = millrace::rt;
  // Under a limit on file size, a write should fail rather than kill the process.
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  launcher::loadBundle();
  const auto& program = launcher::loaded<const rt::Program>(rt::kProgramSymbol);
  return launcher::loaded<decltype(rt::millrace_run)>("millrace_run")(program, argc, argv);
}
