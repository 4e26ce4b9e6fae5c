#pragma once

// What the fuzzers share. Any exception that one lets out is a finding, like a failed require().

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "runtime/abi/values.h"

namespace millrace::fuzz {

/// Each fuzzer defines this, and libFuzzer calls it with every input.
void tryInput(std::string_view input);

/// Ends the process as a crash does, unless the property holds.
void require(bool holds, std::string_view property);
/// The same, and shows both sides.
void requireEqual(std::string_view one, std::string_view other, std::string_view property);

/// A copy with just the padding that is promised. That is not zeros, so that it cannot pass for the end of a text.
class Padded {
 public:
  explicit Padded(std::string_view text);

  [[nodiscard]] rt::Str str() const;

 private:
  rt::Block block_;
  std::uint32_t size_;
};

[[nodiscard]] bool isUtf8(std::string_view text);

/// Requires what a Str promises: it is UTF-8, and its padding can be read.
std::string_view checked(rt::Str text);

/// The bytes at the start of an input that say what is done with the rest. Zeros give the first of each choice.
class Choices {
 public:
  /// seeds.py knows this too.
  static constexpr std::size_t kBytes = 16;

  /// Takes them from `input`.
  explicit Choices(std::string_view& input);

  std::size_t below(std::size_t count);
  std::string among(std::initializer_list<std::string_view> texts) {
    return std::string(texts.begin()[below(texts.size())]);
  }

 private:
  std::string_view bytes_;
};

}  // namespace millrace::fuzz
