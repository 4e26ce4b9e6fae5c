#pragma once

#include <memory>

#include "runtime/plugins/mongodb/target.h"
#include "runtime/updates/roll_up_store.h"

namespace millrace::rt::mongo {

/// Tables are the collections `NAME.share.TABLE`, and manifests are documents in `NAME.shares`.
[[nodiscard]] std::unique_ptr<RollUpStore> openCollectionStore(Target& totals);

}  // namespace millrace::rt::mongo
