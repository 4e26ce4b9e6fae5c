#pragma once

#include <string>

#include "compiler/plan/stages.h"

namespace millrace::plan {

/// The stages of each output, with the reasons for them.
[[nodiscard]] std::string explain(const Plan& plan, const Schedule& schedule);

/// A noun such as "sum" or "minimum".
[[nodiscard]] std::string describe(const tree::Accumulator& accumulator);

/// A line for each, with no newline after the last.
[[nodiscard]] std::string stepsOf(const Stage& stage);

}  // namespace millrace::plan
