#pragma once

#include <memory>
#include <string>

#include "runtime/columns/reading.h"

namespace millrace::rt::mongo {

/// A collection's documents in the order of their `_id`s, unless that cannot matter, or a view's in its own.
[[nodiscard]] std::shared_ptr<Input> openCollection(const std::string& address, const Reading& reading);

}  // namespace millrace::rt::mongo
