#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "runtime/storage/input.h"
#include "runtime/storage/staging.h"

namespace millrace::rt {

enum class Compression : std::uint8_t { None, Gzip, Zstd };

/// A stream of what `input` holds, which may be several members or frames. `name` is for messages.
[[nodiscard]] std::shared_ptr<Input> decompress(std::shared_ptr<Input> input, Compression compression,
                                                const std::string& name);

/// Compresses pieces of a fixed size in parallel, so the bytes do not depend on how they were handed in.
[[nodiscard]] std::unique_ptr<Output> compress(std::unique_ptr<Output> output, Compression compression);

}  // namespace millrace::rt
