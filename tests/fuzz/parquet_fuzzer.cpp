// Parquet files. Anything that does not start like one is a block of Snappy, which Arrow's library must agree on.

#include <arrow/util/compression.h>
#include <parquet/exception.h>

#include "runtime/formats/parquet_plugin.h"
#include "runtime/plugins/parquet/snappy.h"
#include "tests/fuzz/tables.h"

namespace millrace::fuzz {
namespace {

void decompress(std::string_view block) {
  static const auto kLibrary = arrow::util::Codec::Create(arrow::Compression::SNAPPY).ValueOrDie();
  const Padded padded(block);
  const std::span bytes(reinterpret_cast<const std::uint8_t*>(padded.str().data), block.size());
  std::vector<std::uint8_t> expected(32 * block.size());
  const auto size = kLibrary->Decompress(std::ssize(bytes), bytes.data(), std::ssize(expected), expected.data());
  rt::Buffer<std::uint8_t> room;
  try {
    const auto found = rt::pq::unsnappy(bytes, room);
    // The library also refuses a size that is spelt in too many bytes.
    require(!size.ok() || std::ranges::equal(found, std::span(expected).first(*size)), "Snappy gives the same bytes");
  } catch (const parquet::ParquetException&) {
    require(!size.ok(), "only malformed Snappy is refused");
  }
}

}  // namespace

void tryInput(std::string_view input) {
  // libFuzzer must meet the plug-in with its first input, or it would take the loading for new coverage.
  std::ignore = rt::parquetPlugin();
  Choices choices(input);
  if (!input.starts_with("PAR1")) {
    decompress(input);
    return;
  }
  TableFile file{.bytes = input};
  file.options["format"] = {"parquet"};
  readTable(file, choices);
}

}  // namespace millrace::fuzz
