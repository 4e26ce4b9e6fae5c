#pragma once

#include <string>
#include <string_view>

namespace millrace::rt {

/// The first few places where two texts differ, as `diff` shows them, with a newline before each line.
[[nodiscard]] std::string lineDifference(std::string_view left, std::string_view right);

}  // namespace millrace::rt
