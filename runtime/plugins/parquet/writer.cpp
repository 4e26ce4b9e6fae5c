#include <arrow/io/interfaces.h>
#include <parquet/column_page.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>
#include <parquet/metadata.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "runtime/plugins/parquet/plugin.h"
#include "runtime/plugins/parquet/shredder.h"
#include "runtime/shuffle/record.h"

namespace millrace::rt::pq {

namespace {

// A page ends at so many rows or bytes of records, and a row group at so many pages. So the file's bytes do not depend
// on how the rows were handed in.
constexpr std::size_t kPageRows = 8192;
constexpr std::size_t kPageBytes = std::size_t{1} << 20;
constexpr std::size_t kPagesInRowGroup = 16;
constexpr std::string_view kMagic = "PAR1";

class ArrowOutput final : public arrow::io::OutputStream {
 public:
  explicit ArrowOutput(std::unique_ptr<Output> output) : output_(std::move(output)) {}

  arrow::Status Write(const void* data, std::int64_t size) override {
    position_ += size;
    pending_.append(static_cast<const char*>(data), static_cast<std::size_t>(size));
    if (pending_.size() >= kPageBytes / 4) flush();
    return arrow::Status::OK();
  }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override {
    flush();
    output_->finish();
    return arrow::Status::OK();
  }
  [[nodiscard]] bool closed() const override { return false; }

 private:
  void flush() {
    output_->write(pending_);
    pending_.clear();
  }

  std::unique_ptr<Output> output_;
  std::string pending_;
  std::int64_t position_ = 0;
};

struct PageOfRows {
  std::vector<Piece> records;
  std::size_t rowCount = 0;
  std::size_t byteCount = 0;

  [[nodiscard]] bool isFull() const { return rowCount == kPageRows || byteCount >= kPageBytes; }
};

std::shared_ptr<arrow::Buffer> viewOf(std::string_view bytes) { return std::make_shared<arrow::Buffer>(bytes); }

/// Row groups are encoded in parallel. Arrow then writes their pages' headers, and the footer.
class ParquetWriter final : public FileWriter {
 public:
  ParquetWriter(std::unique_ptr<Output> output, std::span<const Shape> columns)
      : output_(std::make_shared<ArrowOutput>(std::move(output))), shredder_(columns) {
    schema_.Init(shredder_.schema());
    metadata_ = parquet::FileMetaDataBuilder::Make(
        &schema_, parquet::WriterProperties::Builder().created_by("Millrace")->compression(kCompression)->build());
    PARQUET_THROW_NOT_OK(output_->Write(kMagic.data(), kMagic.size()));
  }

  void add(const Piece& rows) override {
    for (const char* next = rows.bytes.begin(); next != rows.bytes.end();) {
      if (pages_.empty() || pages_.back().isFull()) {
        if (pages_.size() == kPagesInRowGroup * tbb::this_task_arena::max_concurrency()) writeRowGroups();
        pages_.emplace_back();
      }
      PageOfRows& page = pages_.back();
      const char* first = next;
      for (; next != rows.bytes.end() && !page.isFull(); next = rt_record_next(next)) {
        ++page.rowCount;
        page.byteCount += partsOf(next).size;
      }
      page.records.push_back({.block = rows.block, .bytes = {first, next}});
    }
  }

  void finish() override {
    writeRowGroups();
    parquet::WriteFileMetaData(*metadata_->Finish(), output_.get());
    PARQUET_THROW_NOT_OK(output_->Close());
  }

 private:
  using RowGroup = std::vector<EncodedChunk>;

  [[nodiscard]] std::span<const PageOfRows> pagesOf(std::size_t group) const {
    const std::span rest = std::span(pages_).subspan(group * kPagesInRowGroup);
    return rest.first(std::min(rest.size(), kPagesInRowGroup));
  }

  /// The stage's other threads soon run out of morsels to start, and join in.
  void writeRowGroups() {
    std::vector<RowGroup> groups((pages_.size() + kPagesInRowGroup - 1) / kPagesInRowGroup);
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for(std::size_t{0}, groups.size(), [&](std::size_t i) { groups[i] = encode(pagesOf(i)); });
    });
    for (std::size_t i = 0; i < groups.size(); ++i) {
      parquet::RowGroupMetaDataBuilder& group = *metadata_->AppendRowGroup();
      std::int64_t rowCount = 0;
      for (const PageOfRows& page : pagesOf(i)) rowCount += static_cast<std::int64_t>(page.rowCount);
      group.set_num_rows(rowCount);
      std::int64_t size = 0;
      for (const EncodedChunk& chunk : groups[i]) size += write(chunk, *group.NextColumnChunk());
      group.Finish(size);
    }
    pages_.clear();
  }

  [[nodiscard]] RowGroup encode(std::span<const PageOfRows> pages) const {
    std::vector<ChunkEncoder> leaves;
    for (int leaf = 0; leaf < schema_.num_columns(); ++leaf) leaves.emplace_back(*schema_.Column(leaf));
    PageRoom room;
    for (const PageOfRows& page : pages) {
      for (const Piece& some : page.records) shredder_.shred(some.bytes, leaves);
      for (ChunkEncoder& leaf : leaves) leaf.endPage(room);
    }
    RowGroup chunks;
    for (ChunkEncoder& leaf : leaves) chunks.push_back(leaf.endChunk());
    return chunks;
  }

  /// Gives its size before compression.
  std::int64_t write(const EncodedChunk& chunk, parquet::ColumnChunkMetaDataBuilder& metadata) {
    using parquet::Encoding;
    const auto writer = parquet::PageWriter::Open(output_, kCompression, &metadata);
    const bool hasDictionary = chunk.dictionarySize != 0;
    std::int64_t size =
        hasDictionary ? writer->WriteDictionaryPage({viewOf(chunk.dictionary), chunk.dictionarySize, Encoding::PLAIN})
                      : 0;
    for (const EncodedChunk::Page& page : chunk.pages) {
      size += writer->WriteDataPage(parquet::DataPageV1(
          viewOf(page.bytes), page.entryCount, page.usesDictionary ? Encoding::RLE_DICTIONARY : Encoding::PLAIN,
          Encoding::RLE, Encoding::RLE, page.size));
    }
    metadata.SetStatistics(chunk.statistics);
    writer->Close(hasDictionary, hasDictionary && !chunk.pages.back().usesDictionary);
    return size;
  }

  std::shared_ptr<ArrowOutput> output_;
  Shredder shredder_;
  parquet::SchemaDescriptor schema_;
  std::unique_ptr<parquet::FileMetaDataBuilder> metadata_;
  std::vector<PageOfRows> pages_;
};

}  // namespace

std::unique_ptr<FileWriter> makeWriter(std::unique_ptr<Output> output, std::span<const Shape> columns) {
  return std::make_unique<ParquetWriter>(std::move(output), columns);
}

}  // namespace millrace::rt::pq
