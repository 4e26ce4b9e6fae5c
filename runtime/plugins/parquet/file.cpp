#include "runtime/plugins/parquet/file.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/io/memory.h>
#include <arrow/type.h>
#include <parquet/arrow/schema.h>
#include <tbb/task_arena.h>

#include <map>
#include <mutex>
#include <ranges>

#include "runtime/plugins/parquet/leaf_values.h"
#include "runtime/spill/budget.h"

namespace millrace::rt::pq {

namespace {

/// The format is read from its end, so a stream goes to a temporary file first.
class SpooledInput final : public Input {
 public:
  SpooledInput(Input& stream, std::string tempDir) : tempDir_(std::move(tempDir)), file_(createNamelessFile(tempDir_)) {
    const Block buffer(Block::kStandardSize);
    while (const std::size_t count = stream.read(size_, {buffer.data(), buffer.size()})) {
      if (!file_.writeAll({buffer.data(), count})) failTo("write a temporary file in", tempDir_);
      size_ += count;
    }
  }

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return size_; }
  std::size_t read(std::uint64_t offset, std::span<char> into) override {
    const std::int64_t count = file_.readAt(offset, into);
    if (count < 0) failTo("read a temporary file in", tempDir_);
    return static_cast<std::size_t>(count);
  }

 private:
  std::string tempDir_;
  FileDescriptor file_;
  std::uint64_t size_ = 0;
};

class BlockBuffer final : public arrow::Buffer {
 public:
  BlockBuffer(Block block, std::int64_t size)
      : Buffer(reinterpret_cast<std::uint8_t*>(block.data()), size), block_(std::move(block)) {}

 private:
  Block block_;
};

/// Arrow asks for a column chunk whole. The morsels of one large row group share those.
class ArrowInput final : public arrow::io::RandomAccessFile {
 public:
  explicit ArrowInput(std::shared_ptr<Input> input)
      : input_(std::move(input)), size_(static_cast<std::int64_t>(*input_->size())) {}

  arrow::Result<std::int64_t> GetSize() override { return size_; }

  arrow::Result<std::int64_t> ReadAt(std::int64_t position, std::int64_t count, bool /*allowShort*/,
                                     void* out) override {
    count = available(position, count);
    for (std::int64_t done = 0; done < count;) {
      const std::size_t more =
          input_->read(position + done, {static_cast<char*>(out) + done, static_cast<std::size_t>(count - done)});
      if (more == 0) return done;
      done += static_cast<std::int64_t>(more);
    }
    return count;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(std::int64_t position, std::int64_t count,
                                                       bool allowShort) override {
    if (!allowShort && available(position, count) != count) return arrow::Status::IOError("it ends too soon");
    count = available(position, count);
    {
      const std::scoped_lock lock(mutex_);
      if (auto shared = recent_[{position, count}].lock()) return shared;
    }
    Block block(static_cast<std::size_t>(count));
    ARROW_ASSIGN_OR_RAISE(const std::int64_t size, ReadAt(position, count, true, block.data()));
    std::shared_ptr<arrow::Buffer> buffer = std::make_shared<BlockBuffer>(std::move(block), size);
    const std::scoped_lock lock(mutex_);
    recent_[{position, count}] = buffer;
    return buffer;
  }

  arrow::Result<std::int64_t> ReadAt(std::int64_t position, std::int64_t count, void* out) override {
    return ReadAt(position, count, true, out);
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(std::int64_t position, std::int64_t count) override {
    return ReadAt(position, count, true);
  }

  arrow::Status Close() override { return arrow::Status::OK(); }
  [[nodiscard]] bool closed() const override { return false; }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return hasNoPosition(); }
  arrow::Status Seek(std::int64_t /*position*/) override { return hasNoPosition(); }
  arrow::Result<std::int64_t> Read(std::int64_t /*count*/, void* /*out*/) override { return hasNoPosition(); }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t /*count*/) override { return hasNoPosition(); }

 private:
  static arrow::Status hasNoPosition() { return arrow::Status::NotImplemented("it is read only by offset"); }

  [[nodiscard]] std::int64_t available(std::int64_t position, std::int64_t count) const {
    return position < 0 ? 0 : std::max<std::int64_t>(std::min(count, size_ - position), 0);
  }

  std::shared_ptr<Input> input_;
  std::int64_t size_;
  std::mutex mutex_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::weak_ptr<arrow::Buffer>> recent_;
};

constexpr std::int64_t kStreamBytes = 256 << 10;

/// Whether whole column chunks would take too much of the job's memory.
bool hasLargeRowGroups(const parquet::FileMetaData& metadata) {
  const auto most = static_cast<std::int64_t>(spillBudget() / 16) / tbb::this_task_arena::max_concurrency();
  return std::ranges::any_of(std::views::iota(0, metadata.num_row_groups()),
                             [&](int group) { return metadata.RowGroup(group)->total_byte_size() > most; });
}

/// `above` has the levels of what holds it. Arrow has already seen through the older ways to write lists and maps.
Field fieldOf(const parquet::arrow::SchemaField& given, const parquet::SchemaDescriptor& schema, Field above) {
  Field field{.shape = {.kind = Shape::Kind::Record},
              .presentLevel = static_cast<std::int16_t>(above.presentLevel + (given.field->nullable() ? 1 : 0)),
              .repetitionLevel = above.repetitionLevel,
              .leaf = given.column_index};
  const arrow::Type::type type = given.field->type()->id();
  if (given.is_leaf()) field.shape = naturalShape(*schema.Column(field.leaf));
  field.shape.name = given.field->name();
  field.shape.isOptional = true;
  above = {.presentLevel = field.presentLevel, .repetitionLevel = field.repetitionLevel};
  const bool isContainer = type == arrow::Type::MAP || type == arrow::Type::LIST;
  if (isContainer) {
    field.shape.kind = type == arrow::Type::MAP ? Shape::Kind::Dict : Shape::Kind::List;
    ++above.presentLevel;
    above.repetitionLevel = ++field.repetitionLevel;
  }
  for (const auto& child : type == arrow::Type::MAP ? given.children.front().children : given.children) {
    field.parts.push_back(fieldOf(child, schema, above));
    if (isContainer) field.parts.back().shape.name.clear();
  }
  if (type == arrow::Type::MAP) field.parts.front().shape.isOptional = false;
  return field;
}

}  // namespace

Shape Field::wholeShape() const {
  Shape whole = shape;
  std::vector<std::string> names;
  for (const Field& part : parts) {
    whole.parts.push_back(part.wholeShape());
    names.push_back(part.shape.name);
  }
  if (!shape.is(Shape::Kind::Record)) return whole;
  names = usableNames(names);
  for (std::size_t i = 0; i < names.size(); ++i) whole.parts[i].name = names[i];
  return whole;
}

File::File(const Reading& reading, const FileRead& read) {
  std::shared_ptr<Input> input = reading.open(read);
  if (!input->size()) input = std::make_shared<SpooledInput>(*input, reading.files->tempDir());
  inFile(read.name, [&] {
    properties_.set_page_checksum_verification(true);
    input_ = std::make_shared<ArrowInput>(std::move(input));
    reader_ = parquet::ParquetFileReader::Open(input_, properties_);
    metadata_ = reader_->metadata();
    if (hasLargeRowGroups(*metadata_)) {
      properties_.enable_buffered_stream();
      properties_.set_buffer_size(kStreamBytes);
      reader_ = parquet::ParquetFileReader::Open(input_, properties_, metadata_);
    }
    parquet::ArrowReaderProperties plainTypes;
    plainTypes.set_arrow_extensions_enabled(false);
    parquet::arrow::SchemaManifest manifest;
    PARQUET_THROW_NOT_OK(parquet::arrow::SchemaManifest::Make(metadata_->schema(), nullptr, plainTypes, &manifest));
    for (const auto& column : manifest.schema_fields) columns_.push_back(fieldOf(column, *metadata_->schema(), {}));
  });
}

Pages File::pagesOf(int rowGroup, int leaf) const {
  using parquet::ApplicationVersion;
  const auto group = reader_->RowGroup(rowGroup);
  const auto chunk = group->metadata()->ColumnChunk(leaf);
  // Arrow knows how to read what some old writers got wrong.
  const ApplicationVersion& writer = metadata_->writer_version();
  const bool hasQuirks = writer.VersionLt(ApplicationVersion::PARQUET_816_FIXED_VERSION()) ||
                         writer.VersionLt(ApplicationVersion::PARQUET_CPP_10353_FIXED_VERSION());
  if (chunk->compression() != parquet::Compression::SNAPPY || hasQuirks || isStreamed() ||
      chunk->crypto_metadata() != nullptr)
    return {.reader = group->GetColumnPageReader(leaf)};
  std::int64_t start = chunk->data_page_offset();
  if (chunk->has_dictionary_page() && chunk->dictionary_page_offset() > 0)
    start = std::min(start, chunk->dictionary_page_offset());
  PARQUET_ASSIGN_OR_THROW(auto bytes,
                          input_->ReadAt(start, chunk->total_compressed_size(), /*allow_short_read=*/false));
  return {.reader = parquet::PageReader::Open(std::make_shared<arrow::io::BufferReader>(std::move(bytes)),
                                              chunk->num_values(), parquet::Compression::UNCOMPRESSED, properties_,
                                              describe(leaf)),
          .areSnappy = true};
}

}  // namespace millrace::rt::pq
