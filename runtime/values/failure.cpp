#include "runtime/values/failure.h"

#include <string>

#include "runtime/values/line_difference.h"

namespace millrace::rt {

void rt_fail(Task& /*task*/, Site site, Str message) { raise(site, printable(message.view())); }

void rt_fail_with_help(Task& /*task*/, Site site, Str message, Str help) {
  raise(site, printable(message.view()) + "\nhelp: " + printable(help.view()));
}

void rt_fail_missing(Task& /*task*/, Site site, Str item, Str kind) {
  raise(site,
        showValue(item.view()) + " is not in the " + std::string(kind.view()) + "\nhelp: test for it with `in` first");
}

void rt_fail_to_be_equal(Task& /*task*/, Site site, Str message, Str left, Str right) {
  raise(site, printable(message.view()) + "\nnote: `-` is only on the left, and `+` only on the right" +
                  lineDifference(left.view(), right.view()));
}

}  // namespace millrace::rt
