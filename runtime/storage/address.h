// Sources and outputs that are collections on a MongoDB server.
#pragma once

#include <string>
#include <string_view>

namespace millrace::rt {

[[nodiscard]] inline bool isAddress(std::string_view path) {
  return path.starts_with("mongodb://") || path.starts_with("mongodb+srv://");
}

/// As messages show it: without its user, password and options.
[[nodiscard]] std::string addressName(std::string_view address);

}  // namespace millrace::rt
