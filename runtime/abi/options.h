#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace millrace::rt {

/// Values that a script has given, by name, such as the options of a `read`. Each is a list's strings, or one text: a
/// string, an int's digits, or "1" or "0" for a bool.
class Options {
 public:
  using Value = std::vector<std::string>;

  [[nodiscard]] Value& operator[](const std::string& name) { return values_[name]; }

  [[nodiscard]] Value list(const std::string& name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? Value() : found->second;
  }
  [[nodiscard]] std::string text(const std::string& name, const std::string& otherwise = "") const {
    const Value value = list(name);
    return value.empty() ? otherwise : value.front();
  }
  [[nodiscard]] bool flag(const std::string& name, bool otherwise) const {
    return text(name, otherwise ? "1" : "0") == "1";
  }
  [[nodiscard]] std::int64_t number(const std::string& name, std::int64_t otherwise) const {
    return std::stoll(text(name, std::to_string(otherwise)));
  }

  bool operator==(const Options&) const = default;

 private:
  std::map<std::string, Value> values_;
};

}  // namespace millrace::rt
