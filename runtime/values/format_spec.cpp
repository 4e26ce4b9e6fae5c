#include "runtime/values/format_spec.h"

#include <string>

#include "runtime/abi/task.h"
#include "runtime/values/utf8.h"

namespace millrace::rt {
namespace {

constexpr std::string_view kAlignments = "<>^=";
constexpr int kLargestCount = 1'000'000;

/// Takes the first character of `rest` if it is one of `choices`. Otherwise gives 0.
char takeOneOf(std::string_view& rest, std::string_view choices) {
  if (rest.empty() || !choices.contains(rest.front())) return 0;
  const char taken = rest.front();
  rest.remove_prefix(1);
  return taken;
}

std::optional<int> takeCount(std::string_view& rest, const FormatSpec& spec) {
  std::optional<int> count;
  for (; !rest.empty() && rest.front() >= '0' && rest.front() <= '9'; rest.remove_prefix(1)) {
    count = count.value_or(0) * 10 + (rest.front() - '0');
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
  spec.align = takeOneOf(rest, kAlignments);
  spec.sign = takeOneOf(rest, "+- ");
  spec.dropsNegativeZero = takeOneOf(rest, "z") != 0;
  spec.alternate = takeOneOf(rest, "#") != 0;
  spec.padsWithZeros = !hasFill && takeOneOf(rest, "0") != 0;
  if (spec.padsWithZeros) spec.fill = "0";
  spec.width = takeCount(rest, spec).value_or(0);
  spec.grouping = takeOneOf(rest, ",_");
  if (takeOneOf(rest, ".") != 0) {
    spec.precision = takeCount(rest, spec);
    if (!spec.precision) spec.reject("the `.` needs a precision after it");
  }
  spec.type = takeOneOf(rest, "sbcdoxXneEfFgG%");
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
