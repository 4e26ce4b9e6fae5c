#pragma once

#include <functional>
#include <string>

#include "runtime/columns/column_guess.h"
#include "runtime/columns/json_scalar.h"

namespace millrace::rt::json {

/// Takes a record into the guess for whole rows. It must be an object, and valid JSON. `place` says where it is.
void guessFromRecord(Str record, ColumnGuess& row, const Spellings& spellings,
                     const std::function<std::string()>& place);

}  // namespace millrace::rt::json
