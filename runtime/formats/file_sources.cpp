#include "runtime/formats/file_sources.h"

#include <ranges>

#include "runtime/formats/parquet_plugin.h"
#include "runtime/formats/text_source.h"

namespace millrace::rt {

std::vector<std::unique_ptr<Source>> openFiles(const Reading& reading) {
  const auto isParquet = [&](std::size_t file) { return reading.formatOf(file).format == Format::Parquet; };
  std::vector<std::unique_ptr<Source>> sources;
  const std::vector<std::size_t> files =
      reading.files->share.value_or(std::vector(std::from_range, std::views::iota(0UZ, reading.files->size())));
  for (const auto run :
       std::views::chunk_by(files, [&](std::size_t a, std::size_t b) { return isParquet(a) == isParquet(b); }))
    sources.push_back((isParquet(run.front()) ? parquetPlugin().open : openText)(reading, {run.begin(), run.end()}));
  return sources;
}

}  // namespace millrace::rt
