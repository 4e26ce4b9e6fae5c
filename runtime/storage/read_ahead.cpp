#include "runtime/storage/read_ahead.h"

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace millrace::rt {
namespace {

class ReadAhead final : public Input {
 public:
  ReadAhead(ClaimPiece claim, std::size_t threads) : claim_(std::move(claim)), mostWaiting_(threads + 2) {
    while (threads_.size() < threads) threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  }

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return std::nullopt; }

  std::size_t read(std::uint64_t /*offset*/, std::span<char> into) override {
    while (taken_ == current_.size()) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return !waiting_.empty() || hasEnded_; });
      if (waiting_.empty()) return 0;
      std::future<std::string> next = std::move(waiting_.front());
      waiting_.pop_front();
      changed_.notify_all();
      lock.unlock();
      current_ = next.get();
      taken_ = 0;
    }
    const std::size_t count = current_.copy(into.data(), into.size(), taken_);
    taken_ += count;
    return count;
  }

 private:
  void work(const std::stop_token& stop) {
    for (auto piece = claimNext(stop); piece.valid(); piece = claimNext(stop)) piece();
  }

  std::packaged_task<std::string()> claimNext(const std::stop_token& stop) {
    const std::scoped_lock turn(claiming_);
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, [&] { return waiting_.size() < mostWaiting_; });
    if (hasEnded_ || stop.stop_requested()) return {};
    lock.unlock();
    MakePiece make;
    std::exception_ptr error;
    try {
      make = claim_();
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    hasEnded_ = !make;
    if (error) make = [error] -> std::string { std::rethrow_exception(error); };
    changed_.notify_all();
    if (!make) return {};
    std::packaged_task<std::string()> piece(std::move(make));
    waiting_.push_back(piece.get_future());
    return piece;
  }

  ClaimPiece claim_;
  std::size_t mostWaiting_;
  std::string current_;
  std::size_t taken_ = 0;
  std::mutex claiming_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::future<std::string>> waiting_;
  bool hasEnded_ = false;
  /// Last, so that they stop before the rest goes.
  std::vector<std::jthread> threads_;
};

}  // namespace

std::shared_ptr<Input> readAhead(ClaimPiece claim, std::size_t threads) {
  return std::make_shared<ReadAhead>(std::move(claim), threads);
}

}  // namespace millrace::rt
