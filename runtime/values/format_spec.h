#pragma once

// The part of `f"{value:spec}"` after the colon, in Python's mini-language:
// [[fill]align][sign][z][#][0][width][grouping][.precision][type]

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/abi/error.h"

namespace millrace::rt {

/// A character that was left out is 0. It refers to the text that it was read from.
struct FormatSpec {
  /// Throws JobError if `text` is malformed. Whether it suits a value is for the caller to check.
  static FormatSpec parse(Site site, std::string_view text);

  [[noreturn]] void reject(std::string_view why) const;

  Site site = nullptr;
  std::string_view text;
  std::string_view fill = " ";
  char align = 0;
  char sign = 0;
  bool dropsNegativeZero = false;
  bool alternate = false;
  bool padsWithZeros = false;
  std::int64_t width = 0;
  char grouping = 0;
  std::optional<int> precision;
  char type = 0;
};

}  // namespace millrace::rt
