#include <isa-l/igzip_lib.h>
#include <tbb/task_arena.h>
#include <zstd.h>

#include <new>

#include "runtime/storage/compression.h"
#include "runtime/storage/converted_input.h"
#include "runtime/storage/read_ahead.h"

namespace millrace::rt {

namespace {

std::string cutShort(const std::string& format) {
  return "its " + format + " data ends too soon, so it has been cut short";
}

class GzipInput final : public ConvertedInput {
 public:
  GzipInput(std::shared_ptr<Input> source, std::string name) : ConvertedInput(std::move(source), std::move(name)) {
    isal_inflate_init(&state_);
  }

 private:
  void convert(std::string_view& from, std::span<char>& into) override {
    if (!isInMember_ && !startMember(from)) return;
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(from.data()));
    state_.avail_in = static_cast<std::uint32_t>(from.size());
    state_.next_out = reinterpret_cast<std::uint8_t*>(into.data());
    state_.avail_out = static_cast<std::uint32_t>(into.size());
    if (const int status = isal_inflate(&state_); status != ISAL_DECOMP_OK) {
      failTo("read", name(),
             status == ISAL_INCORRECT_CHECKSUM ? "its gzip checksum is wrong" : "it is not gzip data, or is damaged");
    }
    from.remove_prefix(from.size() - state_.avail_in);
    into = into.last(state_.avail_out);
    isInMember_ = state_.block_state != ISAL_BLOCK_FINISH;
  }

  /// Tapes and some servers pad a file with zeros.
  bool startMember(std::string_view& from) {
    from.remove_prefix(std::min(from.find_first_not_of('\0'), from.size()));
    if (from.size() < 2) return false;
    if (!from.starts_with("\x1F\x8B")) failTo("read", name(), "it is not gzip data, or has other bytes after that");
    isal_inflate_reset(&state_);
    state_.crc_flag = ISAL_GZIP;
    return isInMember_ = true;
  }

  void finish(std::string_view rest, std::span<char>& /*into*/) override {
    if (isInMember_ || !rest.empty()) failTo("read", name(), cutShort("gzip"));
  }

  inflate_state state_;
  bool isInMember_ = false;
};

class ZstdInput final : public ConvertedInput {
 public:
  ZstdInput(std::shared_ptr<Input> source, std::string name) : ConvertedInput(std::move(source), std::move(name)) {
    if (context_ == nullptr) throw std::bad_alloc();
    // As `zstd --long=31` writes. The window is allocated only if the file needs it.
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, 31);
  }

 private:
  void convert(std::string_view& from, std::span<char>& into) override {
    if (from.empty() && !isInFrame_) return;
    ZSTD_inBuffer in{.src = from.data(), .size = from.size(), .pos = 0};
    ZSTD_outBuffer out{.dst = into.data(), .size = into.size(), .pos = 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(status) != 0)
      failTo("read", name(), std::string("it is not zstd data, or is damaged: ") + ZSTD_getErrorName(status));
    from.remove_prefix(in.pos);
    into = into.subspan(out.pos);
    isInFrame_ = status != 0;
  }

  void finish(std::string_view /*rest*/, std::span<char>& /*into*/) override {
    if (isInFrame_) failTo("read", name(), cutShort("zstd"));
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool isInFrame_ = false;
};

/// Were a stage's threads to take turns at it, its window would move from one core's cache to another's all the time.
std::shared_ptr<Input> onOneThread(std::shared_ptr<Input> stream) {
  constexpr std::size_t kPieceBytes = std::size_t{512} << 10;
  const auto claim = [stream = std::move(stream)] -> MakePiece {
    std::string piece;
    piece.resize_and_overwrite(kPieceBytes, [](char* /*room*/, std::size_t size) { return size; });
    piece.resize(stream->read(0, piece));
    if (piece.empty()) return nullptr;
    return [piece = std::move(piece)] mutable { return std::move(piece); };
  };
  return readAhead(claim, 1);
}

}  // namespace

std::shared_ptr<Input> decompress(std::shared_ptr<Input> input, Compression compression, const std::string& name) {
  constexpr std::uint64_t kLargeBytes = 4 << 20;
  if (compression == Compression::None) return input;
  const bool isLarge = input->size() > kLargeBytes && tbb::this_task_arena::max_concurrency() > 1;
  std::shared_ptr<Input> stream;
  if (compression == Compression::Gzip) {
    stream = std::make_shared<GzipInput>(std::move(input), name);
  } else {
    stream = std::make_shared<ZstdInput>(std::move(input), name);
  }
  return isLarge ? onOneThread(std::move(stream)) : stream;
}

}  // namespace millrace::rt
