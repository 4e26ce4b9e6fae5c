#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace millrace::rt {

/// Whether delimited text is inside quotes, for text that comes in pieces of any size and is not being scanned.
class QuoteState {
 public:
  QuoteState(std::optional<char> quote, std::string separators) : quote_(quote), separators_(std::move(separators)) {}

  [[nodiscard]] bool isInQuotes() const { return isInQuotes_; }

  void pass(char byte) {
    // As in the scanner, a quote in the middle of a plain field is text.
    const bool isMark = byte == quote_ && (isInQuotes_ || mayOpenQuotes_);
    isInQuotes_ = isInQuotes_ != isMark;
    mayOpenQuotes_ = isMark || byte == '\r' || byte == '\n' || separators_.contains(byte);
  }

  /// Of the bytes between two quotes, only the last matters.
  void pass(std::string_view bytes) {
    while (!bytes.empty()) {
      const std::size_t plain = std::min(quote_ ? bytes.find(*quote_) : bytes.size(), bytes.size());
      bytes.remove_prefix(plain == 0 ? 0 : plain - 1);
      pass(bytes.front());
      bytes.remove_prefix(1);
    }
  }

 private:
  std::optional<char> quote_;
  std::string separators_;
  bool isInQuotes_ = false;
  bool mayOpenQuotes_ = true;
};

}  // namespace millrace::rt
