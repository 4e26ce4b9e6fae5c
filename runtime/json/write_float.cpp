#include "runtime/json/write_float.h"

#include <algorithm>
#include <cmath>

#include "runtime/values/text_builder.h"
#include "runtime/values/write_number.h"

namespace millrace::rt {

char* rt_json_write_float(char* out, double value) {
  if (std::isfinite(value)) [[likely]]
    return rt_write_float(out, value);
  const std::string_view infinity = value < 0 ? "-Infinity" : "Infinity";
  return std::ranges::copy(std::isnan(value) ? "NaN" : infinity, out).out;
}

void rt_json_append_float(Task& task, Str& text, double value) {
  endTextAt(text, rt_json_write_float(reserveText(task, text, kMaxNumberBytes), value));
}

}  // namespace millrace::rt
