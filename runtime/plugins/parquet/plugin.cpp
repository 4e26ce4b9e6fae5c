#include "runtime/plugins/parquet/plugin.h"

namespace millrace::rt::pq {

// NOLINTNEXTLINE(misc-use-internal-linkage): the runtime looks it up by name.
MR_EXPORT const ParquetPlugin millrace_parquet{.columnsOf = columnsOf, .open = openFiles, .makeWriter = makeWriter};

}  // namespace millrace::rt::pq
