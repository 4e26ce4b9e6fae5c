#include "runtime/spill/spill_file.h"

#include <system_error>
#include <utility>

#include "runtime/storage/meters.h"
#include "runtime/storage/pipes.h"

namespace millrace::rt {

SpillFile::SpillFile(std::string folder) : folder_(std::move(folder)), file_(createNamelessFile(folder_)) {}

void SpillFile::write(std::uint64_t offset, std::string_view bytes) const {
  if (!file_.writeAt(offset, bytes)) failToWrite();
  meters().spilledBytes += bytes.size();
}

void SpillFile::read(std::uint64_t offset, std::span<char> into) const {
  const std::int64_t count = file_.readAt(offset, into);
  if (count != std::ssize(into)) failTo("read spilled rows in", folder_, count < 0 ? errno : EIO);
}

void SpillFile::failToWrite() const {
  failTo("spill rows to", folder_,
         std::generic_category().message(errno) +
             "\nhelp: give `--temp-dir` a folder with more room, or raise `--memory`");
}

}  // namespace millrace::rt
