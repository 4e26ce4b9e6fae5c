#include "runtime/values/text.h"

#include <set>
#include <vector>

#include "runtime/values/hash.h"
#include "runtime/values/slice.h"
#include "runtime/values/text_builder.h"
#include "runtime/values/text_edit.h"
#include "tests/values/text_fixture.h"

namespace millrace::rt {
namespace {

using Text = TextFixture;
using Hash = TextFixture;

TEST_F(Text, ComparesAsBytesDo) {
  constexpr std::array<std::string_view, 3> kAlphabet = {"a", "é", std::string_view("\0", 1)};
  for (int round = 0; round < 5000; ++round) {
    const std::string prefix = randomText(kAlphabet, 30);
    const std::string a = prefix + randomText(kAlphabet, 3);
    const std::string b = prefix + randomText(kAlphabet, 3);
    ASSERT_EQ(rt_str_equal(text(a), text(b)), a == b);
    ASSERT_EQ(rt_str_compare(text(a), text(b)) <=> 0, a <=> b);
    ASSERT_EQ(rt_hash_str(text(a)) == rt_hash_str(text(b)), a == b);
  }
}

TEST_F(Text, IndexesByCodePointFromEitherEnd) {
  constexpr std::array<std::string_view, 4> kAlphabet = {"a", "é", "张", "😀"};
  for (int round = 0; round < 200; ++round) {
    std::vector<std::string_view> characters(below(100));
    std::string joined;
    const std::size_t kinds = 1 + below(kAlphabet.size());
    for (auto& character : characters) joined += character = kAlphabet[below(kinds)];
    const Str subject = text(joined);
    const std::int64_t length = std::ssize(characters);
    ASSERT_EQ(rt_str_length(subject), length);
    for (std::int64_t i = 0; i < length; ++i) {
      ASSERT_EQ(rt_str_at(task, nullptr, subject, i).view(), characters[i]);
      ASSERT_EQ(rt_str_at(task, nullptr, subject, i - length).view(), characters[i]);
    }
    EXPECT_EQ(rt_str_offset(subject, length + 1), subject.size);
    EXPECT_EQ(rt_str_offset(subject, -length - 1), 0);
    EXPECT_THAT([&] { rt_str_at(task, nullptr, subject, length); }, failsWith("out of range"));
    EXPECT_THAT([&] { rt_str_at(task, nullptr, subject, -length - 1); }, failsWith("out of range"));
  }
}

TEST_F(Text, StridesInBothDirections) {
  constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
  EXPECT_EQ(rt_str_stride(task, text("aé张😀b"), kLargest, -kLargest, -1).view(), "b😀张éa");
  EXPECT_EQ(rt_str_stride(task, text("aé张😀b"), 1, kLargest, 2).view(), "é😀");
  EXPECT_EQ(rt_str_stride(task, text("abc"), 1, kLargest, kLargest).view(), "b");
  EXPECT_EQ(rt_str_stride(task, text(""), kLargest, -kLargest, -1).view(), "");
}

TEST_F(Text, SlicesShareTheirParent) {
  const Str parent = copyText(task, "hello world");
  const Str slice = rt_str_between(parent, 6, 9);
  EXPECT_EQ(slice.view(), "wor");
  EXPECT_EQ(slice.owner(), parent.owner());
  EXPECT_EQ(parent.owner()->references, 2);
  EXPECT_FALSE(rt_str_between(text("hello"), 1, 3).isOwned());
  EXPECT_NE(rt_str_copy(task, slice).owner(), parent.owner());
}

TEST_F(Text, AppendingLeavesOtherOwnersAlone) {
  const Str parent = copyText(task, "hello world");
  Str slice = rt_str_between(parent, 0, 5);
  rt_text_append(task, slice, text("!"));
  EXPECT_EQ(slice.view(), "hello!");
  EXPECT_EQ(parent.view(), "hello world");
  EXPECT_TRUE(parent.owner()->isUnique());
}

TEST_F(Text, AppendingGrowsGeometrically) {
  Str built = emptyText();
  const Str piece = text("ab");
  int moves = 0;
  for (int i = 0; i < 100'000; ++i) {
    const char* before = built.data;
    rt_text_append(task, built, piece);
    moves += static_cast<int>(built.data != before);
  }
  EXPECT_EQ(built.size, 200'000U);
  EXPECT_LT(moves, 20);
}

TEST_F(Text, CanBeAppendedToItself) {
  Str built = copyText(task, "abc");
  std::string expected = "abc";
  for (int i = 0; i < 20; ++i) {
    rt_text_append(task, built, built);
    expected += expected;
  }
  EXPECT_TRUE(built.view() == expected);
}

TEST_F(Text, AppendsNumbersAndJson) {
  Str built = emptyText();
  rt_text_append_int(task, built, -12);
  rt_text_append_json(task, built, text("é\"\\\n\x01"));
  rt_text_append_float(task, built, 1e20);
  EXPECT_EQ(built.view(), R"(-12"é\"\\\n\u0001"1e+20)");
}

TEST_F(Text, RefusesToOutgrowItsSizeField) {
  for (const std::int64_t count : {std::int64_t{1} << 29, std::int64_t{1} << 62}) {
    EXPECT_THAT([&] { rt_str_repeat(task, text("abcd"), count); }, failsWith("cannot be longer"));
  }
}

TEST_F(Text, ReplacesAndPadsAsPythonDoes) {
  EXPECT_EQ(rt_str_replace(task, text("aaaaa"), text("aa"), text("é"), -1).view(), "ééa");
  EXPECT_EQ(rt_str_replace(task, text("a.b.c"), text("."), text(""), 1).view(), "ab.c");
  EXPECT_EQ(rt_str_replace(task, text("aé"), text(""), text("-"), -1).view(), "-a-é-");
  EXPECT_EQ(rt_str_center(task, nullptr, text("ab"), 5, text("é")).view(), "ééabé");
  EXPECT_EQ(rt_str_center(task, nullptr, text("a"), 4, text("*")).view(), "*a**");
  EXPECT_EQ(rt_str_zfill(task, text("-7"), 4).view(), "-007");
  EXPECT_EQ(rt_str_expandtabs(task, text("é\tb\n\tc"), 4).view(), "é   b\n    c");
  EXPECT_THAT([&] { rt_str_ljust(task, nullptr, text("a"), 3, text("xy")); }, failsWith("one character"));
}

TEST_F(Hash, TreatsEqualFloatsAlike) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_EQ(rt_hash_float(0.0), rt_hash_float(-0.0));
  EXPECT_EQ(rt_hash_float(nan), rt_hash_float(-nan));
  EXPECT_NE(rt_hash_float(1.0), rt_hash_float(-1.0));
}

TEST_F(Hash, SpreadsRegularKeysOverLowAndHighBits) {
  const auto expectSpread = [](auto hashOf) {
    std::set<std::uint64_t> low;
    std::set<std::uint64_t> high;
    for (std::uint64_t i = 0; i < 4096; ++i) {
      low.insert(hashOf(i) % 4096);
      high.insert(hashOf(i) >> 52U);
    }
    // Random keys fill 1 - 1/e of the slots, which is 2589.
    EXPECT_GT(low.size(), 2450U);
    EXPECT_GT(high.size(), 2450U);
  };
  for (unsigned shift = 0; shift <= 52; shift += 4) {
    expectSpread([&](std::uint64_t i) { return rt_hash_word(i << shift); });
  }
  expectSpread([](std::uint64_t i) { return rt_hash_float(static_cast<double>(i)); });
  expectSpread([](std::uint64_t i) { return rt_hash_combine(rt_hash_word(i / 64), rt_hash_word(i % 64)); });
  for (const std::string prefix : {"", "user", "customer-no-", "https://example.org/page/"}) {
    expectSpread([&](std::uint64_t i) { return rt_hash_str(text(prefix + std::to_string(i))); });
  }
}

}  // namespace
}  // namespace millrace::rt
