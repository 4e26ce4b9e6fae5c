#pragma once

#include <mutex>
#include <set>
#include <string>

#include "runtime/abi/shape.h"

namespace millrace::rt {

/// What a job took for granted about its input. Any threads may add to it, and each note is told once.
class Notes {
 public:
  void add(const std::string& text);
  /// Says why each string in a guessed column is no other type, where the user may want it to be one.
  void addForGuess(const Shape& column, const std::string& path = "");
  /// The first few. Not while any are added.
  [[nodiscard]] const std::set<std::string>& all() const { return texts_; }
  /// As lines.
  [[nodiscard]] std::string spell() const;

 private:
  static constexpr std::size_t kMostShown = 10;

  std::mutex mutex_;
  std::set<std::string> texts_;
  bool hasMore_ = false;
};

}  // namespace millrace::rt
