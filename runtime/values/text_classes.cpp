#include "runtime/values/text_classes.h"

#include <array>
#include <utility>

#include "runtime/values/unicode.h"
#include "runtime/values/utf8.h"

namespace millrace::rt {
namespace {

bool allCharacters(Str text, auto test) {
  for (const char* cursor = text.data; cursor != text.data + text.size;) {
    if (!test(readCharacter(cursor))) return false;
  }
  return true;
}

/// `Test(c)`, which for ASCII is looked up.
template <bool (*Test)(char32_t)>
bool is(char32_t c) {
  static const auto ascii = [] {
    std::array<bool, 0x80> answers{};
    for (char32_t code = 0; code < answers.size(); ++code) answers[code] = Test(code);
    return answers;
  }();
  return c < ascii.size() ? ascii[c] : Test(c);
}

template <bool (*Test)(char32_t)>
bool consistsOf(Str text) {
  return text.size != 0 && allCharacters(text, [](char32_t c) { return is<Test>(c); });
}

bool isAlphanumeric(char32_t c) { return unicode::isLetter(c) || unicode::isNumeric(c); }

/// Whether there are cased characters, and `fits(c, followsCased)` holds for each of them.
bool casedCharactersFit(Str text, auto fits) {
  bool followsCased = false;
  bool anyCased = false;
  const bool allFit = allCharacters(text, [&](char32_t c) {
    const bool cased = is<unicode::isCased>(c);
    anyCased |= cased;
    const bool followed = std::exchange(followsCased, cased);
    return !cased || fits(c, followed);
  });
  return allFit && anyCased;
}

}  // namespace

bool rt_str_isalpha(Str text) { return consistsOf<unicode::isLetter>(text); }
bool rt_str_isalnum(Str text) { return consistsOf<isAlphanumeric>(text); }
bool rt_str_isdecimal(Str text) { return consistsOf<unicode::isDecimal>(text); }
bool rt_str_isdigit(Str text) { return consistsOf<unicode::isDigit>(text); }
bool rt_str_isnumeric(Str text) { return consistsOf<unicode::isNumeric>(text); }
bool rt_str_isspace(Str text) { return consistsOf<unicode::isSpace>(text); }
bool rt_str_isprintable(Str text) { return text.size == 0 || consistsOf<unicode::isPrintable>(text); }

bool rt_str_islower(Str text) {
  return casedCharactersFit(text, [](char32_t c, bool /*followsCased*/) { return is<unicode::isLower>(c); });
}

bool rt_str_isupper(Str text) {
  return casedCharactersFit(text, [](char32_t c, bool /*followsCased*/) { return is<unicode::isUpper>(c); });
}

bool rt_str_istitle(Str text) {
  return casedCharactersFit(text,
                            [](char32_t c, bool followsCased) { return is<unicode::isLower>(c) == followsCased; });
}

}  // namespace millrace::rt
