#include "runtime/formats/text_source.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "runtime/formats/document_scan.h"
#include "runtime/formats/text_rows.h"

namespace millrace::rt {

namespace {

/// A guess may be wrong by a quote that nothing closes, so it reads no more than this many morsels' worth.
constexpr std::size_t kMaxGuessedMorsels = 4;

class TextSource final : public Source {
 public:
  TextSource(const Reading& reading, std::vector<std::size_t> files) : reading_(reading), files_(std::move(files)) {}

  std::unique_ptr<Morsel> newMorsel() override;

  /// The first file that may have bytes left to claim, or null.
  std::shared_ptr<TextFile> currentFile() {
    while (!current_ || current_->nextClaim >= current_->claimsEnd) {
      if (waiting_.empty()) openMore();
      if (waiting_.empty()) return nullptr;
      const Opened next = std::move(waiting_.front());
      waiting_.pop_front();
      if (next.error) std::rethrow_exception(next.error);
      current_ = next.file;
      if (current_) std::ranges::for_each(current_->read.notes, reading_.note);
      if (auto& span = reading_.files->span; current_ && span) current_->keepTo(*span);
    }
    return current_;
  }

 private:
  struct Opened {
    /// Null if it is not wanted.
    std::shared_ptr<TextFile> file;
    std::exception_ptr error;
  };

  /// Files are opened, and start to be decompressed, a few at a time in parallel. The first is alone, since it may be
  /// all that a sample or a limit needs.
  void openMore() {
    constexpr std::size_t kMostAtOnce = 64;
    constexpr std::size_t kBytesAhead = std::size_t{8} << 20;
    const std::size_t threads = tbb::this_task_arena::max_concurrency();
    const bool isAlone = opened_ == 0 || threads == 1 || reading_.files->hasPipes();
    waiting_.resize(std::min({isAlone ? 1 : 2 * threads, kMostAtOnce, files_.size() - opened_}));
    const auto open = [&](std::size_t i) {
      try {
        if (std::optional<FileRead> planned = reading_.plan(files_[opened_ + i]))
          waiting_[i].file =
              std::make_shared<TextFile>(reading_, std::move(*planned), waiting_.size() > 1 ? kBytesAhead : 0);
      } catch (const JobError&) {
        waiting_[i].error = std::current_exception();
      }
    };
    if (waiting_.size() == 1) open(0);
    if (waiting_.size() > 1)
      tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, waiting_.size(), open); });
    opened_ += waiting_.size();
  }

  const Reading& reading_;
  std::vector<std::size_t> files_;
  std::size_t opened_ = 0;
  std::deque<Opened> waiting_;
  std::shared_ptr<TextFile> current_;
};

class TextMorsel final : public TextRows {
 public:
  TextMorsel(TextSource& source, const Reading& reading) : TextRows(reading), source_(source) {}

  bool claim() override {
    while ((open = source_.currentFile())) {
      begin_ = open->nextClaim;
      if (open->size) {
        end_ = open->nextClaim = std::min(begin_ + tuning().morselBytes, open->claimsEnd);
      } else if (isStreamStalled()) {
        // An empty morsel now and then lets the stage end without waiting for more, after an error or enough rows.
        window.reset(*open->input, begin_);
        end_ = begin_;
        return true;
      } else {
        cutStream();
      }
      if (end_ > begin_) return true;
    }
    return false;
  }

  void load() override {
    index.reset(open->size ? readAndGuess() : window.begin());
    index.extend(window, dialect(), window.positionAt(end_), kMaxGuessedMorsels * tuning().morselBytes);
  }

  void confirm() override {
    if (open->isAdrift && window.offsetAt(index.begin()) < end_) {
      open->isAdrift = false;
      open->nextRecord = window.offsetAt(index.begin());
      open->span->from = nextPlace();
    }
    if (open->isAdrift || open->nextRecord >= end_) {
      index.reset(window.begin());
      settle();
      return;
    }
    const std::uint32_t start = window.positionAt(open->nextRecord);
    if (start != index.begin()) index.reset(start);
    index.extend(window, dialect(), window.positionAt(end_));
    settle();
    open->nextRecord = index.fault() ? TextFile::kNever : window.offsetAt(index.end());
    open->nextLine += index.lines();
    open->recordCount += index.records();
    if (index.lines() != index.records()) open->hasQuotedNewlines.store(true, std::memory_order_relaxed);
    if (open->span != nullptr) open->span->to = nextPlace();
  }

 private:
  [[nodiscard]] FileSpan::Place nextPlace() const {
    return {.offset = open->nextRecord, .line = open->nextLine, .record = open->recordCount};
  }
  [[nodiscard]] const Dialect& dialect() const { return open->layout.dialect; }

  /// Returns where the first record probably starts, which is the morsel's end if none does.
  std::uint32_t readAndGuess() {
    // The byte before the morsel says whether a line starts with it.
    const bool isFirst = begin_ == open->rowsBegin;
    window.reset(*open->input, isFirst ? begin_ : begin_ - 1);
    window.readMore(end_ - begin_ + 1 + readAheadBytes());
    if (isFirst) return window.begin();
    const std::uint32_t end = window.positionAt(end_);
    if (dialect().framing == Framing::JsonObjects) return guessObjectStart(window.text(), window.begin() + 1, end);
    const std::size_t newline = window.slice(window.begin(), end).find('\n');
    if (newline == std::string_view::npos) return end;
    const std::uint32_t lineStart = window.begin() + static_cast<std::uint32_t>(newline) + 1;
    if (!open->hasQuotedNewlines.load(std::memory_order_relaxed)) return lineStart;
    return guessRecordStart(dialect(), window.text(), lineStart, window.end());
  }

  [[nodiscard]] bool isStreamStalled() const {
    const InputWindow& rest = open->unclaimed;
    return !rest.isAtInputEnd() && !rest.slice(rest.begin(), rest.end()).contains('\n') &&
           open->input->isIdleAt(rest.offsetAt(rest.end()));
  }

  /// Takes a morsel's worth of whole records, or at least one, and leaves the rest for the next claim.
  void cutStream() {
    window.copyTail(open->unclaimed, open->unclaimed.begin());
    const bool hasRowsWaiting = window.size() != 0 && window.size() < tuning().morselBytes &&
                                open->input->isIdleAt(window.offsetAt(window.end()));
    if (window.size() < tuning().morselBytes && !hasRowsWaiting) window.readMore(tuning().morselBytes - window.size());
    std::uint32_t cut = endOfWholeRecords();
    bool isLast = false;
    if (cut == window.begin()) {
      index.reset(cut);
      index.extend(window, dialect(), cut + 1);
      // What is left is nothing, or a malformed record that load() will find again.
      isLast = index.records() == 0;
      cut = isLast ? window.end() : index.end();
    }
    end_ = window.offsetAt(cut);
    open->nextClaim = isLast ? TextFile::kNever : end_;
    open->unclaimed.copyTail(window, cut);
  }

  [[nodiscard]] std::uint32_t endOfWholeRecords() const {
    const std::string_view text = window.slice(window.begin(), window.end());
    if (const auto quote = dialect().quote; dialect().framing != Framing::Lines || (quote && text.contains(*quote))) {
      const std::uint32_t end = window.end();
      return scanText(dialect(), {.text = window.text(), .begin = window.begin(), .goal = end, .end = end}).recordsEnd;
    }
    return window.begin() + static_cast<std::uint32_t>(text.rfind('\n') + 1);
  }

  TextSource& source_;
  /// The offsets between which its records start.
  std::uint64_t begin_ = 0;
  std::uint64_t end_ = 0;
};

std::unique_ptr<Morsel> TextSource::newMorsel() { return std::make_unique<TextMorsel>(*this, reading_); }

}  // namespace

std::unique_ptr<Source> openText(const Reading& reading, std::vector<std::size_t> files) {
  return std::make_unique<TextSource>(reading, std::move(files));
}

}  // namespace millrace::rt
