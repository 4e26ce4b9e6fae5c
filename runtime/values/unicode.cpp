#include "runtime/values/unicode.h"

#include <utf8proc.h>

#include <algorithm>
#include <cassert>
#include <span>
#include <string_view>
#include <utility>

namespace millrace::rt::unicode {
namespace {

struct Range {
  char32_t first;
  char32_t last;
};

// The properties that utf8proc lacks, less the characters that have them by their category. All are sorted.
// clang-format off
constexpr auto kOtherLowercase = std::to_array<Range>({
    {0xAA, 0xAA}, {0xBA, 0xBA}, {0x2B0, 0x2B8}, {0x2C0, 0x2C1}, {0x2E0, 0x2E4}, {0x345, 0x345}, {0x37A, 0x37A},
    {0x10FC, 0x10FC}, {0x1D2C, 0x1D6A}, {0x1D78, 0x1D78}, {0x1D9B, 0x1DBF}, {0x2071, 0x2071}, {0x207F, 0x207F},
    {0x2090, 0x209C}, {0x2170, 0x217F}, {0x24D0, 0x24E9}, {0x2C7C, 0x2C7D}, {0xA69C, 0xA69D}, {0xA770, 0xA770},
    {0xA7F2, 0xA7F4}, {0xA7F8, 0xA7F9}, {0xAB5C, 0xAB5F}, {0xAB69, 0xAB69}, {0x10780, 0x10780}, {0x10783, 0x10785},
    {0x10787, 0x107B0}, {0x107B2, 0x107BA}, {0x1E030, 0x1E06D}});
constexpr auto kOtherUppercase = std::to_array<Range>({
    {0x2160, 0x216F}, {0x24B6, 0x24CF}, {0x1F130, 0x1F149}, {0x1F150, 0x1F169}, {0x1F170, 0x1F189}});
constexpr auto kOtherDigits = std::to_array<Range>({
    {0xB2, 0xB3}, {0xB9, 0xB9}, {0x1369, 0x1371}, {0x19DA, 0x19DA}, {0x2070, 0x2070}, {0x2074, 0x2079},
    {0x2080, 0x2089}, {0x2460, 0x2468}, {0x2474, 0x247C}, {0x2488, 0x2490}, {0x24EA, 0x24EA}, {0x24F5, 0x24FD},
    {0x24FF, 0x24FF}, {0x2776, 0x277E}, {0x2780, 0x2788}, {0x278A, 0x2792}, {0x10A40, 0x10A43}, {0x10E60, 0x10E68},
    {0x11052, 0x1105A}, {0x1F100, 0x1F10A}});
// clang-format on
constexpr std::u32string_view kHanNumerals =
    U"㐅㒃㠪㭍一七万三九二五亖亿什仟仨伍佰億兆兩八六十千卄卅卌叁参參叄四壱壹幺廾廿弌弍弎弐拾捌柒漆玖百肆萬貮貳贰阡陆陌"
    U"陸零"
    U"\uF96B\uF973\uF978\uF9B2\uF9D1\uF9D3\uF9FD\U00020001\U00020064\U000200E2\U00020121\U0002092A\U00020983"
    U"\U0002098C\U0002099C\U00020AEA\U00020AFD\U00020B19\U00022390\U00022998\U00023B1B\U0002626D\U0002F890";
constexpr std::u32string_view kPunctuationInWords =
    U"'.:\u00B7\u0387\u055F\u05F4\u2018\u2019\u2024\u2027\uFE13\uFE52\uFE55\uFF07\uFF0E\uFF1A";
static_assert(std::ranges::is_sorted(kHanNumerals) && std::ranges::is_sorted(kPunctuationInWords));

bool contains(std::span<const Range> ranges, char32_t c) {
  if (c < ranges.front().first) return false;
  const auto range = std::ranges::lower_bound(ranges, c, {}, &Range::last);
  return range != ranges.end() && range->first <= c;
}

utf8proc_category_t categoryOf(char32_t c) { return utf8proc_category(static_cast<utf8proc_int32_t>(c)); }

bool hasCategory(char32_t c, utf8proc_category_t first, utf8proc_category_t last) {
  const utf8proc_category_t category = categoryOf(c);
  return category >= first && category <= last;
}

char32_t simple(utf8proc_int32_t (*convert)(utf8proc_int32_t), char32_t c) {
  return static_cast<char32_t>(convert(static_cast<utf8proc_int32_t>(c)));
}

Mapping single(char32_t c) { return {.characters = {c}, .size = 1}; }

Mapping folded(char32_t c) {
  std::array<utf8proc_int32_t, 3> characters{};
  const utf8proc_ssize_t size = utf8proc_decompose_char(static_cast<utf8proc_int32_t>(c), characters.data(),
                                                        characters.size(), UTF8PROC_CASEFOLD, nullptr);
  assert(size >= 1 && size <= std::ssize(characters));
  Mapping mapping{.size = static_cast<std::size_t>(size)};
  std::ranges::copy(characters, mapping.characters.begin());
  return mapping;
}

// utf8proc has only one-to-one capitals. The characters whose capital is several are those that fold to several, and
// the capital follows from the folding.

Mapping upper(char32_t c) {
  if (categoryOf(c) == UTF8PROC_CATEGORY_LU) return single(c);
  Mapping mapping = folded(c);
  if (mapping.size == 1) mapping = single(c);
  for (char32_t& part : mapping.characters) part = simple(utf8proc_toupper, part);
  return mapping;
}

Mapping title(char32_t c) {
  Mapping mapping = folded(c);
  const char32_t capital = simple(utf8proc_totitle, c);
  if (mapping.size == 1 || isUpper(c) || isTitle(capital)) return single(capital);
  char32_t& initial = mapping.characters[c == U'ŉ' ? 1 : 0];
  initial = simple(utf8proc_toupper, initial);
  constexpr char32_t kIotaSubscript = 0x345;
  std::ranges::replace(mapping.characters, U'ι', kIotaSubscript);
  return mapping;
}

}  // namespace

bool isLetter(char32_t c) { return hasCategory(c, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO); }
bool isDecimal(char32_t c) { return categoryOf(c) == UTF8PROC_CATEGORY_ND; }
bool isDigit(char32_t c) { return isDecimal(c) || contains(kOtherDigits, c); }

bool isNumeric(char32_t c) {
  return hasCategory(c, UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_NO) || std::ranges::binary_search(kHanNumerals, c);
}

bool isPrintable(char32_t c) { return c == ' ' || hasCategory(c, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_SO); }

bool isLower(char32_t c) { return categoryOf(c) == UTF8PROC_CATEGORY_LL || contains(kOtherLowercase, c); }
bool isUpper(char32_t c) { return categoryOf(c) == UTF8PROC_CATEGORY_LU || contains(kOtherUppercase, c); }
bool isTitle(char32_t c) { return categoryOf(c) == UTF8PROC_CATEGORY_LT; }
bool isCased(char32_t c) { return isLower(c) || isUpper(c) || isTitle(c); }

bool isCaseIgnorable(char32_t c) {
  const utf8proc_category_t category = categoryOf(c);
  return category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_ME || category == UTF8PROC_CATEGORY_CF ||
         category == UTF8PROC_CATEGORY_LM || category == UTF8PROC_CATEGORY_SK ||
         std::ranges::binary_search(kPunctuationInWords, c);
}

Mapping toCase(Case target, char32_t c) {
  switch (target) {
    case Case::Lower: return c == U'İ' ? folded(c) : single(simple(utf8proc_tolower, c));
    case Case::Upper: return upper(c);
    case Case::Title: return title(c);
    case Case::Folded: return folded(c);
  }
  std::unreachable();
}

}  // namespace millrace::rt::unicode
