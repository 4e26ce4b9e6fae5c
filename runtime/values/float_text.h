#pragma once

// Floats as std::string, for rounding, format specs and messages. Output goes through write_number.h instead.

#include <charconv>
#include <cstdint>
#include <string>

namespace millrace::rt {

/// As `print` shows it.
std::string showFloat(double value);

/// With `precision` digits after the point, rounded half to even from the exact value.
std::string writeDecimal(double value, std::chars_format format, std::int64_t precision);

}  // namespace millrace::rt
