#include "tests/fuzz/support.h"

#include <simdutf.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>

#include "runtime/memory/memory_limit.h"

namespace millrace::fuzz {

void require(bool holds, std::string_view property) {
  if (holds) return;
  std::cerr << "It is not true that " << property << ".\n";
  std::abort();
}

void requireEqual(std::string_view one, std::string_view other, std::string_view property) {
  if (one != other) std::cerr << "<<<\n" << one << "\n===\n" << other << "\n>>>\n";
  require(one == other, property);
}

Padded::Padded(std::string_view text) : block_(text.size()), size_(text.size()) {
  std::fill_n(std::ranges::copy(text, block_.data()).out, rt::kPadding, '1');
}

rt::Str Padded::str() const { return {.data = block_.data(), .size = size_, .ownerOffset = 0}; }

bool isUtf8(std::string_view text) { return simdutf::validate_utf8(text.data(), text.size()); }

std::string_view checked(rt::Str text) {
  std::array<volatile char, 2> ends{text.data[text.size], text.data[text.size + rt::kPadding - 1]};
  std::ignore = ends;
  require(isUtf8(text.view()), "a string is UTF-8");
  return text.view();
}

Choices::Choices(std::string_view& input) : bytes_(input.substr(0, kBytes)) { input.remove_prefix(bytes_.size()); }

std::size_t Choices::below(std::size_t count) {
  if (bytes_.empty()) return 0;
  const auto byte = static_cast<std::uint8_t>(bytes_.front());
  bytes_.remove_prefix(1);
  return byte % count;
}

}  // namespace millrace::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // With more threads, one input would not always take one path.
  static const tbb::global_control kOneThread(tbb::global_control::max_allowed_parallelism, 1);
  millrace::rt::memoryLimit() = std::size_t{128} << 20;
  millrace::fuzz::tryInput({reinterpret_cast<const char*>(data), size});
  return 0;
}
