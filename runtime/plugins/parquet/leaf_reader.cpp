#include "runtime/plugins/parquet/leaf_reader.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>

#include "runtime/plugins/parquet/physical.h"
#include "runtime/plugins/parquet/snappy.h"

namespace millrace::rt::pq {

namespace {

using parquet::Encoding;

void require(bool holds, const char* fault) {
  if (!holds) throw parquet::ParquetException(fault);
}

/// Whether RLE levels start with a run of `count` or more at `level`, as they do in a page without nulls.
bool isOneRun(std::span<const std::uint8_t> levels, std::int16_t level, std::size_t count) {
  std::uint64_t header = 0;
  for (std::size_t i = 0; i + 1 < levels.size() && i < sizeof(std::uint32_t); ++i) {
    header |= std::uint64_t{levels[i] & 0x7FU} << (7 * i);
    if (levels[i] < 0x80) return header % 2 == 0 && header / 2 >= count && levels[i + 1] == level;
  }
  return false;
}

}  // namespace

LeafReader::LeafReader(Pages pages, LeafValues values, std::int64_t skipped)
    : pages_(std::move(pages)), column_(values.column()), values_(values), toSkip_(skipped) {
  if (skipped == 0) return;
  pages_.reader->set_data_page_filter([this](const parquet::DataPageStats& page) {
    const bool isSkipped = page.num_values <= toSkip_;
    if (isSkipped) toSkip_ -= page.num_values;
    return isSkipped;
  });
  require(nextPage(), "a column has too few values");
  constexpr std::int64_t kStep = 1024;
  std::vector<Cell> cells(kStep);
  TextArena arena;
  for (; toSkip_ > 0; toSkip_ -= std::min(toSkip_, kStep)) {
    arena.clear();
    readFromPage({.count = static_cast<std::size_t>(std::min(toSkip_, kStep)), .cells = cells.data()}, arena);
  }
}

std::size_t LeafReader::read(Entries entries, TextArena& arena) {
  std::size_t done = 0;
  while (done < entries.count && (leftInPage_ != 0 || nextPage())) {
    const auto past = [&](std::int16_t* levels) { return levels == nullptr ? nullptr : levels + done; };
    const std::size_t count = std::min(entries.count - done, leftInPage_);
    readFromPage({.count = count,
                  .cells = entries.cells + done,
                  .definitionLevels = past(entries.definitionLevels),
                  .repetitionLevels = past(entries.repetitionLevels)},
                 arena);
    done += count;
  }
  return done;
}

bool LeafReader::nextPage() {
  while (leftInPage_ == 0 && (page_ = pages_.reader->NextPage())) {
    if (page_->type() == parquet::PageType::DATA_PAGE || page_->type() == parquet::PageType::DATA_PAGE_V2) {
      startDataPage(static_cast<const parquet::DataPage&>(*page_));
    } else if (page_->type() == parquet::PageType::DICTIONARY_PAGE) {
      const std::int32_t count = static_cast<const parquet::DictionaryPage&>(*page_).num_values();
      const auto bytes = decompress({page_->data(), static_cast<std::size_t>(page_->size())});
      require(count >= 0 && count / 8 <= std::ssize(bytes) && dictionarySize_ == 0, "a dictionary is impossible");
      dictionarySize_ = static_cast<std::size_t>(count);
      decoder_ = parquet::MakeDecoder(column_.physical_type(), Encoding::PLAIN, &column_);
      decoder_->SetData(count, bytes.data(), std::ssize(bytes));
      decodeValues(dictionarySize_, dictionary_.reserve(dictionarySize_), dictionaryText_);
    }
  }
  return leftInPage_ != 0;
}

std::span<const std::uint8_t> LeafReader::decompress(std::span<const std::uint8_t> bytes) {
  return pages_.areSnappy ? unsnappy(bytes, decompressed_) : bytes;
}

void LeafReader::startDataPage(const parquet::DataPage& page) {
  const std::int32_t count = page.num_values();
  require(count >= 0, "a page has an impossible size");
  const std::int16_t deepest = column_.max_definition_level();
  const std::int16_t mostRepeated = column_.max_repetition_level();
  std::span rest(page.data(), static_cast<std::size_t>(page.size()));
  const auto take = [&](std::int32_t size) {
    require(size >= 0 && std::cmp_less_equal(size, rest.size()), "a page's levels do not fit it");
    return std::exchange(rest, rest.subspan(size)).first(size);
  };
  std::span<const std::uint8_t> runs;
  if (page.type() == parquet::PageType::DATA_PAGE_V2) {
    const auto& second = static_cast<const parquet::DataPageV2&>(page);
    const auto repeated = take(second.repetition_levels_byte_length());
    runs = take(second.definition_levels_byte_length());
    if (mostRepeated > 0) repetitions_.SetDataV2(std::ssize(repeated), mostRepeated, count, repeated.data());
    if (deepest > 0) definitions_.SetDataV2(std::ssize(runs), deepest, count, runs.data());
    if (second.is_compressed()) rest = decompress(rest);
  } else {
    const auto& first = static_cast<const parquet::DataPageV1&>(page);
    rest = decompress(rest);
    if (mostRepeated > 0)
      take(repetitions_.SetData(first.repetition_level_encoding(), mostRepeated, count, rest.data(), std::ssize(rest)));
    if (deepest > 0) {
      const auto levels =
          take(definitions_.SetData(first.definition_level_encoding(), deepest, count, rest.data(), std::ssize(rest)));
      if (first.definition_level_encoding() == Encoding::RLE) runs = levels.subspan(sizeof(std::uint32_t));
    }
  }
  leftInPage_ = static_cast<std::size_t>(count);
  mayHaveNulls_ = deepest > 0 && (deepest > UINT8_MAX || !isOneRun(runs, deepest, leftInPage_));

  if (page.encoding() == Encoding::RLE_DICTIONARY || page.encoding() == Encoding::PLAIN_DICTIONARY) {
    decoder_.reset();
    if (!codes_) codes_ = parquet::MakeDictDecoder<parquet::Int32Type>();
    codes_->SetData(count, rest.data(), std::ssize(rest));
  } else {
    decoder_ = parquet::MakeDecoder(column_.physical_type(), page.encoding(), &column_);
    decoder_->SetData(count, rest.data(), std::ssize(rest));
  }
}

void LeafReader::readFromPage(const Entries& entries, TextArena& arena) {
  const std::size_t count = entries.count;
  const std::int16_t deepest = column_.max_definition_level();
  const auto decodeLevels = [&](parquet::LevelDecoder& decoder, std::int16_t* levels) {
    require(std::cmp_equal(decoder.Decode(static_cast<int>(count), levels), count), "a page has too few levels");
  };
  leftInPage_ -= count;
  if (entries.repetitionLevels != nullptr && column_.max_repetition_level() > 0)
    decodeLevels(repetitions_, entries.repetitionLevels);
  std::int16_t* levels = entries.definitionLevels;
  std::size_t present = count;
  if (mayHaveNulls_) {
    if (levels == nullptr) levels = levels_.reserve(count);
    decodeLevels(definitions_, levels);
    present = static_cast<std::size_t>(std::count(levels, levels + count, deepest));
  } else if (levels != nullptr) {
    std::fill_n(levels, count, deepest);
  }
  if (present != 0) decoder_ ? decodeValues(present, entries.cells, arena) : lookUpValues(present, entries.cells);
  // From the back, each value moves to its own row.
  for (std::size_t row = count; row > present;) {
    const bool isPresent = levels[--row] == deepest;
    present -= isPresent ? 1 : 0;
    entries.cells[row] = *(isPresent ? &entries.cells[present] : &kNullCell);
  }
}

void LeafReader::decodeValues(std::size_t count, Cell* cells, TextArena& arena) {
  withPhysicalType(column_.physical_type(), [&]<typename Type>(Type) {
    using Value = Type::c_type;
    auto* values = reinterpret_cast<Value*>(physical_.reserve(count * sizeof(Value)));
    const int decoded = dynamic_cast<parquet::TypedDecoder<Type>&>(*decoder_).Decode(values, static_cast<int>(count));
    require(std::cmp_equal(decoded, count), "a page has too few values");
    values_.convert(std::span<const Value>(values, count), cells, arena);
  });
}

void LeafReader::lookUpValues(std::size_t count, Cell* cells) {
  auto* codes = reinterpret_cast<std::uint32_t*>(physical_.reserve(count * sizeof(std::uint32_t)));
  codes_->DecodeIndices(static_cast<int>(count), reinterpret_cast<std::int32_t*>(codes));
  std::uint32_t greatest = 0;
  for (const std::uint32_t code : std::span(codes, count)) greatest = std::max(greatest, code);
  require(greatest < dictionarySize_, "a value is not in its dictionary");
  const Cell* dictionary = dictionary_.data();
#pragma unroll 4
  for (std::size_t i = 0; i < count; ++i) cells[i] = dictionary[codes[i]];
}

bool holdsMisfit(const File& file, int leaf, const Shape& shape) {
  std::atomic<bool> isFound = false;
  const auto search = [&](int rowGroup) {
    if (isFound) return;
    const Spellings plain;
    LeafReader reader(file.pagesOf(rowGroup, leaf), LeafValues(file.describe(leaf), shape, plain));
    std::vector<Cell> cells(1024);
    TextArena arena;
    while (const std::size_t count = isFound ? 0 : reader.read({.count = cells.size(), .cells = cells.data()}, arena)) {
      if (std::ranges::any_of(std::span(cells).first(count), LeafValues::isMisfit)) isFound = true;
      arena.clear();
    }
  };
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(0, file.metadata().num_row_groups(), search); });
  return isFound;
}

}  // namespace millrace::rt::pq
