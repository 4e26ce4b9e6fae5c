#include "runtime/storage/address.h"

namespace millrace::rt {

std::string addressName(std::string_view address) {
  const std::size_t start = address.find("//") + 2;
  std::string_view rest = address.substr(start);
  // A password that should have been escaped may hold any of the other marks.
  if (const std::size_t at = rest.rfind('@'); at != std::string_view::npos) rest.remove_prefix(at + 1);
  return std::string(address.substr(0, start)).append(rest.substr(0, rest.find('?')));
}

}  // namespace millrace::rt
