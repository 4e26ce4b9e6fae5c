#include "runtime/values/float_text.h"

#include <array>

#include "runtime/values/write_number.h"

namespace millrace::rt {

std::string showFloat(double value) {
  std::array<char, kMaxNumberBytes> buffer{};
  return {buffer.data(), rt_write_float(buffer.data(), value)};
}

std::string writeDecimal(double value, std::chars_format format, std::int64_t precision) {
  // Tight for everyday numbers, so that they fit in the string itself and nothing is allocated.
  const bool isSmall = format == std::chars_format::fixed && value > -1e7 && value < 1e7;
  std::string text(static_cast<std::size_t>(precision) + (isSmall ? 10 : 320), '\0');
  const char* end =
      std::to_chars(text.data(), text.data() + text.size(), value, format, static_cast<int>(precision)).ptr;
  text.resize(static_cast<std::size_t>(end - text.data()));
  return text;
}

}  // namespace millrace::rt
