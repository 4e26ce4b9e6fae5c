#include "runtime/values/format_spec.h"

#include <string>

#include "runtime/abi/task.h"
#include "runtime/values/ascii.h"
#include "runtime/values/utf8.h"

namespace millrace::rt {
namespace {

constexpr std::string_view kAlignments = "<>^=";
constexpr int kLargestCount = 1'000'000;

std::optional<int> takeCount(std::string_view& rest, const FormatSpec& spec) {
  std::optional<int> count;
  for (const char digit : ascii::takeDigits(rest)) {
    count = count.value_or(0) * 10 + (digit - '0');
    if (*count > kLargestCount) spec.reject("a width or precision can be at most " + std::to_string(kLargestCount));
  }
  return count;
}

}  // namespace

FormatSpec FormatSpec::parse(Site site, std::string_view text) {
  FormatSpec spec{.site = site, .text = text};
  std::string_view rest = text;
  const std::size_t fillBytes = rest.empty() ? 0 : characterBytes(rest.front());
  const bool hasFill = fillBytes < rest.size() && kAlignments.contains(rest[fillBytes]);
  if (hasFill) {
    spec.fill = rest.substr(0, fillBytes);
    rest.remove_prefix(fillBytes);
  }
  spec.align = ascii::takeOneOf(rest, kAlignments);
  spec.sign = ascii::takeOneOf(rest, "+- ");
  spec.dropsNegativeZero = ascii::takeOneOf(rest, "z") != 0;
  spec.alternate = ascii::takeOneOf(rest, "#") != 0;
  spec.padsWithZeros = !hasFill && ascii::takeOneOf(rest, "0") != 0;
  if (spec.padsWithZeros) spec.fill = "0";
  spec.width = takeCount(rest, spec).value_or(0);
  spec.grouping = ascii::takeOneOf(rest, ",_");
  if (ascii::takeOneOf(rest, ".") != 0) {
    spec.precision = takeCount(rest, spec);
    if (!spec.precision) spec.reject("the `.` needs a precision after it");
  }
  spec.type = ascii::takeOneOf(rest, "sbcdoxXneEfFgG%");
  if (!rest.empty()) {
    spec.reject(showValue(rest) +
                " is not expected\nhelp: the form is [[fill]align][sign][z][#][0][width][grouping][.precision][type]");
  }
  return spec;
}

void FormatSpec::reject(std::string_view why) const {
  raise(site, "bad format " + showValue(text) + ": " + std::string(why));
}

}  // namespace millrace::rt
