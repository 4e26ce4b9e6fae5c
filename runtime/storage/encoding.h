#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "runtime/storage/input.h"

namespace millrace::rt {

/// Throws JobError unless iconv knows an encoding of this name.
void requireEncoding(const std::string& encoding);

/// A stream of `input` in UTF-8. `name` is for messages.
[[nodiscard]] std::shared_ptr<Input> transcode(std::shared_ptr<Input> input, const std::string& encoding,
                                               const std::string& name);

/// Some programs start a UTF-8 file with it.
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace millrace::rt
