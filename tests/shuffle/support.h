#pragma once

#include <gtest/gtest.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <cstdint>
#include <cstring>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/abi/tuning.h"
#include "runtime/abi/values.h"
#include "runtime/shuffle/codec.h"
#include "runtime/shuffle/record.h"

namespace millrace::rt {

/// It cannot be made without a seed, so every failure can be repeated.
struct Random : std::mt19937_64 {
  explicit Random(std::uint64_t seed) : std::mt19937_64(seed) {}
};

inline std::size_t below(Random& random, std::size_t limit) { return random() % limit; }

inline std::string randomText(Random& random, std::size_t size, std::string_view alphabet) {
  std::string text(size, ' ');
  for (char& byte : text) byte = alphabet[below(random, alphabet.size())];
  return text;
}

/// Text followed by padding that differs from one use to the next, as it does in a morsel.
class Padded {
 public:
  explicit Padded(std::string_view text) : size_(static_cast<std::uint32_t>(text.size())), bytes_(text) {
    thread_local unsigned uses = 0;
    bytes_.append(kPadding, static_cast<char>(uses++ % 5));
  }
  [[nodiscard]] Str str() const { return {.data = bytes_.data(), .size = size_, .ownerOffset = 0}; }

 private:
  std::uint32_t size_;
  std::string bytes_;
};

/// What `put` writes, given room for `bound` bytes.
template <typename Put>
std::string written(std::size_t bound, const Put& put) {
  std::string bytes(bound + kPadding, '\x55');
  bytes.resize(static_cast<std::size_t>(put(bytes.data()) - bytes.data()));
  EXPECT_LE(bytes.size(), bound);
  return bytes;
}

inline std::string textKey(std::string_view text, bool descending = false) {
  return written((2 * text.size()) + 1, [&](char* at) { return rt_key_put_text(at, Padded(text).str(), descending); });
}

inline std::string intKey(std::int64_t value, bool descending = false) {
  return written(8, [&](char* at) { return rt_key_put_int(at, value, descending); });
}

/// `slack` is how much the bound overstates the size.
inline void writeRecord(Task& task, std::string_view key, std::string_view payload, std::int64_t slack = 0) {
  const std::int64_t bound = std::ssize(key) + std::ssize(payload) + slack;
  char* keyEnd = std::ranges::copy(key, rt_record_begin(task, bound)).out;
  rt_record_end(task, bound, keyEnd, std::ranges::copy(payload, keyEnd).out);
}

template <typename Body>
void onThreads(std::size_t threads, const Body& body) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(static_cast<int>(threads)).execute(body);
}

/// Puts the tuning back after each test.
class TunedTest : public testing::Test {
 protected:
  void TearDown() override { tuning() = {}; }
};

}  // namespace millrace::rt
