#include <isa-l/igzip_lib.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for_each.h>
#include <tbb/task_arena.h>
#include <zstd.h>

#include <deque>
#include <stdexcept>
#include <vector>

#include "runtime/memory/block.h"
#include "runtime/storage/compression.h"

namespace millrace::rt {

namespace {

constexpr std::size_t kPieceBytes = std::size_t{1} << 20;
constexpr std::size_t kPiecesPerThread = 4;

/// One thread's means to make a gzip member or a zstd frame of a piece. Either format allows any number in a row.
class Compressor {
 public:
  std::size_t run(Compression compression, std::string_view piece, const Block& into) {
    return compression == Compression::Gzip ? gzip(piece, into) : zstd(piece, into);
  }

 private:
  std::size_t gzip(std::string_view piece, const Block& into) {
    if (tables_.size() == 0) tables_ = Block(ISAL_DEF_LVL3_DEFAULT);
    const auto stream = std::make_unique<isal_zstream>();
    isal_deflate_stateless_init(stream.get());
    // The faster levels hash the address of `stream` by mistake, so now and then their output differs from run to run.
    stream->level = 3;
    stream->level_buf = reinterpret_cast<std::uint8_t*>(tables_.data());
    stream->level_buf_size = ISAL_DEF_LVL3_DEFAULT;
    stream->gzip_flag = IGZIP_GZIP;
    stream->end_of_stream = 1;
    stream->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(piece.data()));
    stream->avail_in = static_cast<std::uint32_t>(piece.size());
    stream->next_out = reinterpret_cast<std::uint8_t*>(into.data());
    stream->avail_out = static_cast<std::uint32_t>(into.size());
    if (isal_deflate_stateless(stream.get()) != COMP_OK) throw std::logic_error("gzip compression failed");
    return stream->total_out;
  }

  std::size_t zstd(std::string_view piece, const Block& into) {
    if (context_ == nullptr) context_.reset(ZSTD_createCCtx());
    if (context_ == nullptr) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
    const std::size_t size = ZSTD_compress2(context_.get(), into.data(), into.size(), piece.data(), piece.size());
    if (ZSTD_isError(size) != 0) throw std::runtime_error(std::string("zstd: ") + ZSTD_getErrorName(size));
    return size;
  }

  Block tables_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{nullptr, ZSTD_freeCCtx};
};

class CompressedOutput final : public Output {
 public:
  CompressedOutput(std::unique_ptr<Output> output, Compression compression)
      : output_(std::move(output)), compression_(compression), pieces_(1) {}

  void write(std::string_view bytes) override {
    while (!bytes.empty()) {
      if (pieces_.back().size == kPieceBytes) {
        if (pieces_.size() >= kPiecesPerThread * tbb::this_task_arena::max_concurrency()) flush();
        pieces_.emplace_back();
      }
      Pending& piece = pieces_.back();
      const std::size_t count = bytes.copy(piece.plain.data() + piece.size, kPieceBytes - piece.size);
      piece.size += count;
      bytes.remove_prefix(count);
    }
  }

  void finish() override {
    flush();
    output_->finish();
  }

 private:
  /// Standard blocks, since those are reused. One has room for a piece that does not compress.
  struct Pending {
    Block plain{Block::kStandardSize};
    std::size_t size = 0;
    Block packed{Block::kStandardSize};
  };

  void flush() {
    // The stage's other threads soon run out of morsels to start, and join in.
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for_each(pieces_, [&](Pending& piece) {
        piece.size = compressors_.local().run(compression_, {piece.plain.data(), piece.size}, piece.packed);
      });
    });
    for (const Pending& piece : pieces_) output_->write({piece.packed.data(), piece.size});
    pieces_.clear();
  }

  std::unique_ptr<Output> output_;
  Compression compression_;
  std::vector<Pending> pieces_;
  tbb::enumerable_thread_specific<Compressor> compressors_;
};

}  // namespace

std::unique_ptr<Output> compress(std::unique_ptr<Output> output, Compression compression) {
  if (compression == Compression::None) return output;
  return std::make_unique<CompressedOutput>(std::move(output), compression);
}

}  // namespace millrace::rt
