#pragma once

#include <array>
#include <cstdint>

namespace millrace::rt::digits {

/// All that fit a word.
inline constexpr std::array<std::uint64_t, 20> kWholePowersOfTen = [] {
  std::array<std::uint64_t, 20> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

}  // namespace millrace::rt::digits
