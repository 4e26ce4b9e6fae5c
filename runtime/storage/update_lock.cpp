#include "runtime/storage/update_lock.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <format>

#include "runtime/storage/path_pattern.h"
#include "runtime/storage/staged_file.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace millrace::rt {

UpdateLock::UpdateLock(const std::string& target, const std::function<void()>& onWait) {
  const std::filesystem::path plain = plainPath(target);
  const std::string name = plain.filename();
  const std::string path =
      plain.parent_path() / std::format(".millrace-{:016x}.lock", XXH3_64bits(name.data(), name.size()));
  for (bool hasWaited = false;;) {
    file_ = FileDescriptor::open(path, O_CREAT | O_RDWR | O_NOFOLLOW, kNewFileMode);
    if (!file_.isOpen())
      errno == ENOENT ? failTo("write", target, "its folder does not exist") : failTo("write", target);
    // It is empty, and other users' jobs must be able to wait for it.
    fchmod(file_.number(), kNewFileMode);
    // With this kind of lock, the kernel sees when two jobs wait for each other.
    struct flock lock{.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (fcntl(file_.number(), F_SETLK, &lock) != 0) {
      if (!std::exchange(hasWaited, true)) onWait();
      if (fcntl(file_.number(), F_SETLKW, &lock) != 0 && errno == EDEADLK)
        failTo("update", target,
               "another job has it, and waits for an output that this one has\nhelp: run this job again");
      if (fcntl(file_.number(), F_SETLK, &lock) != 0) failTo("lock", target);
    }
    struct stat held{};
    struct stat named{};
    if (fstat(file_.number(), &held) == 0 && stat(path.c_str(), &named) == 0 && held.st_ino == named.st_ino) break;
  }
  std::ignore = name_.takeExactly(path, [](const std::string& /*path*/) { return true; });
}

}  // namespace millrace::rt
