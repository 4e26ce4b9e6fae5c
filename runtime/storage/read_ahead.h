#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "runtime/storage/input.h"

namespace millrace::rt {

/// Makes a piece of a stream, which may be empty. Throws JobError.
using MakePiece = std::function<std::string()>;
/// Gives the work for the stream's next piece, or null at its end. It is called one at a time. Throws JobError.
using ClaimPiece = std::function<MakePiece()>;

/// A stream whose pieces are made a little ahead of its reader, by threads of its own. An error comes in its turn.
[[nodiscard]] std::shared_ptr<Input> readAhead(ClaimPiece claim, std::size_t threads);

}  // namespace millrace::rt
