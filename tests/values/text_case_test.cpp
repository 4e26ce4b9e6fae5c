#include "runtime/values/text_case.h"

#include "runtime/values/text_builder.h"
#include "runtime/values/text_classes.h"
#include "runtime/values/unicode.h"
#include "tests/values/text_fixture.h"

namespace millrace::rt {
namespace {

using Casing = TextFixture;

TEST_F(Casing, GivesUnchangedTextBack) {
  for (const std::string_view word : {"word", "a sentence of more than sixteen bytes", "café", "张三", "ⅷ"}) {
    const Str owned = copyText(task, word);
    EXPECT_EQ(rt_str_lower(task, owned).data, owned.data);
    EXPECT_EQ(owned.owner()->references, 2);
  }
}

TEST_F(Casing, ChangesOnlyLettersAtAnyLength) {
  constexpr std::array<std::string_view, 9> kLower = {"a", "z", "@", "[", "`", "{", "é", "ⱥ", "𐐨"};
  constexpr std::array<std::string_view, 9> kUpper = {"A", "Z", "@", "[", "`", "{", "É", "Ⱥ", "𐐀"};
  for (std::size_t length = 0; length < 600; ++length) {
    for (const std::size_t kinds : {std::size_t{6}, kLower.size()}) {
      std::string lower;
      std::string upper;
      for (std::size_t i = 0; i < length; ++i) {
        const std::size_t kind = below(kinds);
        lower += kLower[kind];
        upper += kUpper[kind];
      }
      ASSERT_EQ(rt_str_lower(task, text(upper)).view(), lower);
      ASSERT_EQ(rt_str_upper(task, text(lower)).view(), upper);
    }
  }
}

TEST_F(Casing, FollowsTheSpecialRules) {
  EXPECT_EQ(rt_str_upper(task, text("ßﬃŉᾳ")).view(), "SSFFIʼNΑΙ");
  EXPECT_EQ(rt_str_lower(task, text("İ")).view(), "i\u0307");
  EXPECT_EQ(rt_str_lower(task, text("ΣΑΣ Σ ΑΣ'Α Α.Σ.")).view(), "σας σ ασ'α α.ς.");
  EXPECT_EQ(rt_str_casefold(task, text("ẞςµ")).view(), "ssσμ");
  EXPECT_EQ(rt_str_title(task, text("ßa ǆA ﬁn they're")).view(), "Ssa ǅa Fin They'Re");
  EXPECT_EQ(rt_str_capitalize(task, text("éA B")).view(), "Éa b");
  EXPECT_EQ(rt_str_swapcase(task, text("aÉßǅ")).view(), "AéSSǅ");
}

// The converters size their buffers by this.
TEST_F(Casing, NeverMoreThanTriplesACharacter) {
  using unicode::Case;
  for (char32_t c = 0; c <= 0x1FFFF; ++c) {
    std::array<char, 3 * kMaxCharacterBytes> buffer{};
    const std::ptrdiff_t size = writeCharacter(buffer.data(), c) - buffer.data();
    ASSERT_EQ(characterAt(buffer.data()), c);
    for (const Case target : {Case::Lower, Case::Upper, Case::Title, Case::Folded}) {
      char* out = buffer.data();
      for (const char32_t part : unicode::toCase(target, c)) out = writeCharacter(out, part);
      ASSERT_LE(out - buffer.data(), 3 * size);
    }
  }
}

TEST_F(Casing, ClassifiesAsPythonDoes) {
  struct Example {
    bool (*test)(Str);
    std::string_view passes;
    std::string_view fails;
  };
  for (const Example& example : std::to_array<Example>({
           {.test = rt_str_isalpha, .passes = "aé张", .fails = ""},
           {.test = rt_str_isalnum, .passes = "a1½", .fails = "a_"},
           {.test = rt_str_isdecimal, .passes = "1٣", .fails = "²"},
           {.test = rt_str_isdigit, .passes = "1²①", .fails = "½"},
           {.test = rt_str_isnumeric, .passes = "½三Ⅷ", .fails = "1.5"},
           {.test = rt_str_isspace, .passes = " \u3000", .fails = "\u200b"},
           {.test = rt_str_isprintable, .passes = "", .fails = "\u00a0"},
           {.test = rt_str_islower, .passes = "ª1", .fails = "1"},
           {.test = rt_str_isupper, .passes = "É-Ⓐ", .fails = "Aǅ"},
           {.test = rt_str_istitle, .passes = "ǅa B", .fails = "AB"},
       })) {
    EXPECT_TRUE(example.test(text(example.passes))) << example.passes;
    EXPECT_FALSE(example.test(text(example.fails))) << example.fails;
  }
}

}  // namespace
}  // namespace millrace::rt
