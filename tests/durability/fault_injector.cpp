// Preloaded into a job, to make its Nth change to a file or message to a server go wrong.
// FAULT_AT is N, and FAULT is "kill" or "fail". When it strikes, it says so on standard error.

#include <dlfcn.h>
#include <sys/syscall.h>

#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <string_view>

// Including the C library's declarations would mean repeating their attributes and parameter names.
extern "C" int raise(int signal);

namespace {

constexpr int kKill = 9;
constexpr int kStandardError = 2;

std::atomic<long> callCount = 0;

template <typename Result, typename... Arguments>
Result real(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

template <typename Result = int, typename... Arguments>
Result unlessStruck(const char* name, Arguments... arguments) {
  const char* at = std::getenv("FAULT_AT");
  const char* fault = std::getenv("FAULT");
  if (at == nullptr || fault == nullptr || ++callCount != std::strtol(at, nullptr, 10))
    return real<Result>(name, arguments...);
  constexpr std::string_view kNews = "STRUCK\n";
  real<long>("write", kStandardError, kNews.begin(), kNews.size());
  if (std::string_view(fault) == "kill") raise(kKill);
  errno = std::string_view(name) == "sendmsg" ? ECONNRESET : ENOSPC;
  return -1;
}

}  // namespace

extern "C" {

long write(int file, const void* bytes, std::size_t size) {
  return file <= kStandardError ? real<long>("write", file, bytes, size)
                                : unlessStruck<long>("write", file, bytes, size);
}
long sendmsg(int socket, const void* message, int flags) {
  return unlessStruck<long>("sendmsg", socket, message, flags);
}
int fsync(int file) { return unlessStruck("fsync", file); }
int mkdir(const char* path, unsigned mode) { return unlessStruck("mkdir", path, mode); }
int unlink(const char* path) { return unlessStruck("unlink", path); }
int unlinkat(int folder, const char* name, int flags) { return unlessStruck("unlinkat", folder, name, flags); }
int symlink(const char* text, const char* path) { return unlessStruck("symlink", text, path); }
int linkat(int fromFolder, const char* from, int toFolder, const char* to, int flags) {
  return unlessStruck("linkat", fromFolder, from, toFolder, to, flags);
}
int rename(const char* from, const char* to) { return unlessStruck("rename", from, to); }
int renameat(int fromFolder, const char* from, int toFolder, const char* to) {
  return unlessStruck("renameat", fromFolder, from, toFolder, to);
}
long syscall(long number, long a, long b, long c, long d, long e, long f) {
  return number == SYS_renameat2 ? unlessStruck<long>("syscall", number, a, b, c, d, e, f)
                                 : real<long>("syscall", number, a, b, c, d, e, f);
}
}
