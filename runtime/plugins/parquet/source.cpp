// The morsels of Parquet files: a row group each, unless its statistics show that no row of it is wanted.

#include <parquet/statistics.h>

#include <cmath>

#include "runtime/plugins/parquet/column_reader.h"
#include "runtime/plugins/parquet/physical.h"
#include "runtime/plugins/parquet/plugin.h"

namespace millrace::rt::pq {

namespace {

/// A row group of many more rows than this is cut into morsels, if none of its columns in use is nested.
constexpr std::int64_t kSliceRows = std::int64_t{1} << 18;

/// An open file, shared by its morsels.
struct OpenFile {
  OpenFile(const Reading& reading, FileRead planned, Binder& binder)
      : read(std::move(planned)),
        file(reading, read),
        columns(binder.bind(file, read)),
        isFlat(std::ranges::none_of(columns, [](const BoundColumn& each) { return each.bound.shape->isNested(); })) {
    std::ranges::for_each(read.notes, reading.note);
  }

  FileRead read;
  File file;
  std::vector<BoundColumn> columns;
  bool isFlat;
};

struct Slice {
  std::shared_ptr<OpenFile> open;
  int rowGroup = -1;
  /// Rows of the row group.
  std::int64_t begin = 0;
  std::int64_t end = 0;
  std::int64_t rowsBeforeGroup = 0;
  std::int64_t rowsInGroup = 0;
};

Bounds boundsOf(const parquet::ColumnChunkMetaData& chunk, const parquet::ColumnDescriptor& column, const Shape& wanted,
                TextArena& arena) {
  const Spellings plain;
  LeafValues values(column, wanted, plain);
  const std::shared_ptr<parquet::Statistics> statistics = values.keepsOrder() ? chunk.statistics() : nullptr;
  if (statistics == nullptr || !statistics->HasMinMax()) return {};
  std::array<Cell, 2> ends{};
  withPhysicalType(column.physical_type(), [&]<typename Type>(Type) {
    const auto& typed = static_cast<const parquet::TypedStatistics<Type>&>(*statistics);
    const std::array<typename Type::c_type, 2> physical{typed.min(), typed.max()};
    values.convert(std::span<const typename Type::c_type>(physical), ends.data(), arena);
  });
  const auto isUseless = [&](Cell cell) {
    return cell.isNull() || (wanted.is(Shape::Kind::Float) && std::isnan(std::bit_cast<double>(cell.low)));
  };
  if (std::ranges::any_of(ends, isUseless)) return {};
  return {.knowledge = Knowledge::Range, .least = ends[0], .greatest = ends[1]};
}

class ParquetSource final : public Source {
 public:
  ParquetSource(const Reading& reading, std::vector<std::size_t> files) : reading_(reading), files_(std::move(files)) {}

  std::unique_ptr<Morsel> newMorsel() override;

  /// False at the end.
  bool next(Slice& slice) {
    while (last_.end == last_.rowsInGroup) {
      if (!nextRowGroup()) return false;
    }
    const std::int64_t left = last_.rowsInGroup - last_.end;
    const std::int64_t most = std::min<std::int64_t>(kSliceRows, 2 * static_cast<std::int64_t>(tuning().morselBytes));
    last_.begin = last_.end;
    last_.end += last_.open->isFlat && !last_.open->file.isStreamed() && left > most + (most / 2) ? most : left;
    slice = last_;
    return true;
  }

 private:
  bool nextRowGroup() {
    while (!last_.open || last_.rowGroup + 1 == last_.open->file.metadata().num_row_groups()) {
      if (opened_ == files_.size()) return false;
      if (std::optional<FileRead> planned = reading_.plan(files_[opened_++]))
        last_ = {.open = std::make_shared<OpenFile>(reading_, std::move(*planned), binder_)};
    }
    inFile(last_.open->read.name, [&] {
      const auto group = last_.open->file.metadata().RowGroup(++last_.rowGroup);
      if (group->num_rows() < 0) throw parquet::ParquetException("a row group has an impossible size");
      last_.rowsBeforeGroup += std::exchange(last_.rowsInGroup, group->num_rows());
      last_.end = isInSpan() && mayMatch(*group) ? 0 : last_.rowsInGroup;
    });
    return true;
  }

  /// Row groups are taken to be spread evenly over the file.
  [[nodiscard]] bool isInSpan() const {
    const std::optional<FileSpan>& span = reading_.files->span;
    if (!span) return true;
    const std::uint64_t groups = last_.open->file.metadata().num_row_groups();
    const std::uint64_t middle =
        reading_.files->stamp(last_.open->read.number).size * ((2 * last_.rowGroup) + 1) / (2 * groups);
    return span->begin <= middle && middle < span->end;
  }

  [[nodiscard]] bool mayMatch(const parquet::RowGroupMetaData& group) const {
    if (!reading_.mayMatch) return true;
    std::vector<Bounds> bounds = reading_.boundsOf(last_.open->read);
    TextArena arena;
    for (const auto& [bound, slot] : last_.open->columns) {
      if (const int leaf = bound.field->leaf; leaf >= 0 && slot < bounds.size())
        bounds[slot] = boundsOf(*group.ColumnChunk(leaf), last_.open->file.describe(leaf), *bound.shape, arena);
    }
    return reading_.mayMatch(bounds);
  }

  const Reading& reading_;
  std::vector<std::size_t> files_;
  Binder binder_{reading_};
  std::size_t opened_ = 0;
  Slice last_;
};

class ParquetMorsel final : public CellMorsel {
 public:
  ParquetMorsel(ParquetSource& source, const Reading& reading) : CellMorsel(reading), source_(source) {}

  bool claim() override { return source_.next(slice_); }

 private:
  [[nodiscard]] const FileRead& file() const override { return slice_.open->read; }
  [[nodiscard]] std::size_t recordCount() const override { return static_cast<std::size_t>(slice_.end - slice_.begin); }

  void decode(std::size_t first, std::size_t count, CellBatch& batch) override {
    inFile(file().name, [&] {
      if (first == 0) openColumns();
      for (std::size_t i = 0; i < readers_.size(); ++i)
        readers_[i].read(count, batch.column(slice_.open->columns[i].slot), batch);
    });
  }

  [[nodiscard]] BadRow locateRecord(std::size_t record) const override {
    const std::int64_t number = slice_.rowsBeforeGroup + slice_.begin + static_cast<std::int64_t>(record) + 1;
    return {.order = {file().number, number},
            .file = file().name,
            .line = number,
            .place = printable(file().name) + ", row " + std::to_string(number)};
  }

  /// The old readers go last, since they may hold the very chunks that the new ones need.
  void openColumns() {
    if (slice_.begin == 0) readers_.clear();
    std::vector<ColumnReader> readers;
    for (const BoundColumn& column : slice_.open->columns)
      readers.emplace_back(slice_.open->file, slice_.rowGroup, column.bound, reading().options.spellings, slice_.begin);
    readers_ = std::move(readers);
    readersFile_ = slice_.open;
  }

  ParquetSource& source_;
  Slice slice_;
  std::shared_ptr<OpenFile> readersFile_;
  std::vector<ColumnReader> readers_;
};

std::unique_ptr<Morsel> ParquetSource::newMorsel() { return std::make_unique<ParquetMorsel>(*this, reading_); }

}  // namespace

std::unique_ptr<Source> openFiles(const Reading& reading, std::vector<std::size_t> files) {
  return std::make_unique<ParquetSource>(reading, std::move(files));
}

}  // namespace millrace::rt::pq
