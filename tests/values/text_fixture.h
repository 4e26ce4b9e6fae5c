#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <deque>
#include <random>
#include <span>
#include <string>
#include <string_view>

#include "runtime/abi/values.h"

namespace millrace::rt {

class TextFixture : public testing::Test {
 protected:
  /// A borrowed string. Its padding is text too, which code that reads past the end would mistake for more of it.
  Str text(std::string_view bytes) {
    constexpr std::array<std::string_view, 4> kFillers = {"a", "A ", "\u3000", "\x80"};
    const std::string_view filler = kFillers[below(kFillers.size())];
    std::string& stored = storage_.emplace_back(bytes);
    while (stored.size() < bytes.size() + kPadding) stored += filler;
    return {.data = stored.data(), .size = static_cast<std::uint32_t>(bytes.size()), .ownerOffset = 0};
  }

  std::size_t below(std::size_t limit) { return random_() % limit; }

  std::string randomText(std::span<const std::string_view> alphabet, std::size_t lengthLimit) {
    std::string result;
    for (std::size_t length = below(lengthLimit); length > 0; --length) result += alphabet[below(alphabet.size())];
    return result;
  }

  Task task;

 private:
  std::deque<std::string> storage_;
  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed): tests must repeat.
};

/// Matches a function that throws a JobError with `part` in its message.
inline auto failsWith(const std::string& part) { return testing::ThrowsMessage<JobError>(testing::HasSubstr(part)); }

}  // namespace millrace::rt
