#include "compiler/diagnostics/read_script.h"

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "runtime/abi/error.h"

namespace millrace {

std::expected<std::string, std::string> readScriptText(const std::string& path) {
  // Keeps a data file or a device, named by mistake, from filling memory.
  constexpr std::size_t kMaxMegabytes = 64;
  const std::string cannotRead = "cannot read " + rt::printable(path) + ": ";
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 16384> chunk{};
  while (file.read(chunk.data(), chunk.size()).gcount() > 0) {
    text.append(chunk.data(), file.gcount());
    if (text.size() > kMaxMegabytes << 20) {
      return std::unexpected(cannotRead + "a script is at most " + std::to_string(kMaxMegabytes) + " MB");
    }
  }
  if (!file.eof()) return std::unexpected(cannotRead + std::generic_category().message(errno));
  return text;
}

std::filesystem::path scriptFolderOf(const std::string& path) {
  namespace fs = std::filesystem;
  // A pipe has no folder of its own.
  return fs::is_regular_file(path) ? fs::canonical(path).parent_path() : fs::current_path();
}

}  // namespace millrace
