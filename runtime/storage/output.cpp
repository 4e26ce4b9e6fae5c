#include "runtime/storage/output.h"

#include <format>
#include <stdexcept>

#include "runtime/storage/file_descriptor.h"
#include "runtime/storage/folder_swap.h"

namespace millrace::rt {

void Output::adopt(const std::string& file) { throw std::logic_error("only a staged output can adopt " + file); }

std::string partName(const std::string& folder, std::int64_t number, std::string_view extension) {
  std::string part = std::format("part-{:05}.{}", number, extension);
  // The next job would not know it for a part, and would leave it among its own.
  if (!isPartName(part)) failTo("write", folder + part, "that is not the name of a part file");
  return part;
}

}  // namespace millrace::rt
