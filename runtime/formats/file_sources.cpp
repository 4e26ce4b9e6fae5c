#include "runtime/formats/file_sources.h"

#include "runtime/formats/parquet_plugin.h"
#include "runtime/formats/text_source.h"

namespace millrace::rt {

std::vector<std::unique_ptr<Source>> openFiles(const Reading& reading) {
  const auto isParquet = [&](std::size_t file) { return reading.formatOf(file).format == Format::Parquet; };
  std::vector<std::unique_ptr<Source>> sources;
  for (std::size_t next = 0; next < reading.files->size();) {
    const bool startsWithParquet = isParquet(next);
    std::vector<std::size_t> run;
    while (next < reading.files->size() && isParquet(next) == startsWithParquet) run.push_back(next++);
    sources.push_back((startsWithParquet ? parquetPlugin().open : openText)(reading, std::move(run)));
  }
  return sources;
}

}  // namespace millrace::rt
