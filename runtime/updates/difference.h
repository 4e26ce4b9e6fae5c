// How the rows that update an output differ from those that it has.
#pragma once

#include <span>
#include <string>

#include "runtime/abi/shape.h"

namespace millrace::rt {

/// Such as `count: int` for each column, sorted. Whether a value may be null is left out, as guessed columns always
/// may.
[[nodiscard]] std::vector<std::string> spellEach(const Shape& row);

/// Empty if the two have the same items. Otherwise it says which only one of them has.
[[nodiscard]] std::string differenceOf(std::vector<std::string> old, std::vector<std::string> fresh);

/// Throws the JobError for an output whose `what`, such as its columns, are not the rows'.
[[noreturn]] void refuseChange(const std::string& name, const std::string& what, const std::string& difference);

}  // namespace millrace::rt
