#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/columns/reading.h"
#include "runtime/formats/file_writer.h"
#include "runtime/storage/plugins.h"

namespace millrace::rt {

/// Arrow takes tens of milliseconds to load, so only jobs that meet Parquet do. These throw JobError.
struct ParquetPlugin {
  struct Columns {
    std::vector<Shape> shapes;
    /// False if some value may not fit its shape, such as a timestamp in nanoseconds.
    bool areSure;
  };

  /// With `readsValues`, they are sure.
  Columns (*columnsOf)(const Reading& reading, const FileRead& file, bool readsValues);
  /// The files of these numbers, as FileViews. `reading` must outlive it.
  std::unique_ptr<Source> (*open)(const Reading& reading, std::vector<std::size_t> files);
  std::unique_ptr<FileWriter> (*makeWriter)(std::unique_ptr<Output> output, std::span<const Shape> columns);
};

/// Loads it on first use. Throws JobError.
[[nodiscard]] inline const ParquetPlugin& parquetPlugin() { return loadPlugin<ParquetPlugin, Plugin::Parquet>(); }

}  // namespace millrace::rt
