#pragma once

#include <memory>
#include <string>

#include "runtime/storage/staging.h"
#include "runtime/updates/roll_up_store.h"

namespace millrace::rt {

/// A Parquet file, and the folder `NAME.shares` beside it. The caller holds its UpdateLock.
[[nodiscard]] std::unique_ptr<RollUpStore> openFileStore(const std::string& target, Staging& staging);

}  // namespace millrace::rt
