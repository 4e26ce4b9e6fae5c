// The members of the ParquetPlugin.
#pragma once

#include "runtime/formats/parquet_plugin.h"

namespace millrace::rt::pq {

[[nodiscard]] ParquetPlugin::Columns columnsOf(const Reading& reading, const FileRead& read, bool readsValues);
[[nodiscard]] std::unique_ptr<Source> openFiles(const Reading& reading, std::vector<std::size_t> files);
[[nodiscard]] std::unique_ptr<FileWriter> makeWriter(std::unique_ptr<Output> output, std::span<const Shape> columns);

}  // namespace millrace::rt::pq
