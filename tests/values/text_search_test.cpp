#include "runtime/values/text_search.h"

#include <utility>

#include "runtime/values/text_split.h"
#include "tests/values/text_fixture.h"

namespace millrace::rt {
namespace {

using Search = TextFixture;
using Split = TextFixture;

TEST_F(Search, AgreesWithTheStandardLibrary) {
  constexpr std::array<std::string_view, 8> kAlphabet = {"a", "a", "a", "a", "a", "a", "a", "b"};
  for (int round = 0; round < 10'000; ++round) {
    const std::string whole = randomText(kAlphabet, 200);
    const std::string part = round % 3 == 0 ? whole.substr(below(whole.size() + 1), 40) : randomText(kAlphabet, 5);
    const std::size_t from = below(whole.size() + 1);
    const auto offset = static_cast<std::int64_t>(from);
    ASSERT_EQ(std::min<std::size_t>(rt_str_search(text(whole), text(part), offset), whole.size()),
              std::min(whole.find(part, from), whole.size()));
    ASSERT_EQ(rt_str_search_back(text(whole), text(part), offset),
              static_cast<std::int64_t>(whole.substr(0, from).rfind(part)));
    ASSERT_EQ(rt_str_contains(text(whole), text(part)), whole.contains(part));
    ASSERT_EQ(rt_str_startswith(text(whole), text(part)), whole.starts_with(part));
    ASSERT_EQ(rt_str_endswith(text(whole), text(part)), whole.ends_with(part));
  }
}

TEST_F(Search, CountsCodePointsWithinBounds) {
  const Str subject = text("éaéaé");
  EXPECT_EQ(rt_str_find(subject, text("é"), 1, 99), 2);
  EXPECT_EQ(rt_str_find(subject, text("aé"), 2, 4), -1);
  EXPECT_EQ(rt_str_find(subject, text(""), 5, 99), 5);
  EXPECT_EQ(rt_str_find(subject, text(""), 6, 99), -1);
  EXPECT_EQ(rt_str_rfind(subject, text("é"), 0, -1), 2);
  EXPECT_EQ(rt_str_count(subject, text("é"), -3, 99), 2);
  EXPECT_EQ(rt_str_count(subject, text(""), 0, 99), 6);
}

TEST_F(Split, MarksEverySpaceAcrossBlocks) {
  constexpr std::array<std::string_view, 12> kSpaces = {" ",      "\t",     "\r",     "\x1c",   "\u0085", "\u00a0",
                                                        "\u1680", "\u2000", "\u2029", "\u202f", "\u205f", "\u3000"};
  constexpr std::array<std::string_view, 9> kOthers = {"a", "\b", "é", "£", "ế", "“", "\u200b", "。", "😀"};
  for (int round = 0; round < 3000; ++round) {
    std::string line;
    std::string expected;
    const std::size_t rarity = 2 + below(30);
    for (std::size_t length = below(150); length > 0; --length) {
      const bool isSpace = below(rarity) == 0;
      line += isSpace ? kSpaces[below(kSpaces.size())] : kOthers[below(round % 2 == 0 ? 3 : kOthers.size())];
      expected.resize(line.size(), isSpace ? '1' : '0');
    }
    expected.resize((line.size() / 64 + 1) * 64, '1');

    const Str subject = text(line);
    std::string marked;
    for (std::int64_t block = 0, mask = -1; std::cmp_less_equal(block, subject.size); block += 64) {
      mask = rt_space_mask(subject, block, mask);
      for (unsigned bit = 0; bit < 64; ++bit) marked += (static_cast<std::uint64_t>(mask) >> bit) % 2 != 0 ? '1' : '0';
    }
    ASSERT_EQ(marked, expected) << line;
  }
}

TEST_F(Split, StripsWholeCharacters) {
  EXPECT_EQ(rt_str_strip(text("\u3000 a b\u00a0\n")).view(), "a b");
  EXPECT_EQ(rt_str_strip(text(" \t ")).view(), "");
  EXPECT_EQ(rt_str_strip(text("à")).view(), "à");
  EXPECT_EQ(rt_str_strip_characters(text("éèaé"), text("é"), true, true).view(), "èa");
  EXPECT_EQ(rt_str_strip_characters(text("xax"), text("x"), false, true).view(), "xa");
}

TEST_F(Split, FindsLineBreaks) {
  const Str subject = text("a\x1b“\r\nb\u2028c");
  EXPECT_EQ(rt_str_line_end(subject, 0), 5);
  EXPECT_EQ(rt_str_next_line(subject, 5), 7);
  EXPECT_EQ(rt_str_line_end(subject, 7), 8);
  EXPECT_EQ(rt_str_next_line(subject, 8), 11);
  EXPECT_EQ(rt_str_line_end(subject, 11), 12);
  EXPECT_EQ(rt_str_next_line(subject, 12), 12);
}

}  // namespace
}  // namespace millrace::rt
