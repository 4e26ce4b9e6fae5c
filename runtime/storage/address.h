// Sources and outputs that are spelt as URLs.
#pragma once

#include <string>
#include <string_view>

namespace millrace::rt {

/// `file:///a`, and `file:/a` as Hadoop prints it, are `/a`.
[[nodiscard]] inline std::string withoutFileScheme(std::string_view path) {
  if (path.starts_with("file:///")) return std::string(path.substr(std::string_view("file://").size()));
  const bool isShort = path.starts_with("file:/") && !path.starts_with("file://");
  return std::string(path.substr(isShort ? std::string_view("file:").size() : 0));
}

/// Whether it is a collection on a MongoDB server.
[[nodiscard]] inline bool isAddress(std::string_view path) {
  return path.starts_with("mongodb://") || path.starts_with("mongodb+srv://");
}

/// As messages show it: without its user, password and options.
[[nodiscard]] std::string addressName(std::string_view address);

}  // namespace millrace::rt
