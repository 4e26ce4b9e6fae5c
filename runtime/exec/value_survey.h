#pragma once

#include <exception>
#include <memory>
#include <vector>

#include "runtime/columns/column_guess.h"
#include "runtime/columns/reading.h"

namespace millrace::rt {

/// Goes through some text files' rows, and takes their values into a guess.
class ValueSurvey {
 public:
  /// The columns of `reading` are all strings, or it takes whole documents.
  ValueSurvey(Reading reading, std::vector<std::size_t> files, std::size_t morselsAtOnce);

  /// Takes in the next morsels. False if there can be no more. Throws JobError once it has taken in all before the
  /// fault.
  bool advance(ColumnGuess& row);
  /// Whether there is no morsel left. It cannot advance after this.
  [[nodiscard]] bool isAtEnd();
  /// About how many it has seen.
  [[nodiscard]] std::int64_t valueCount() const { return valueCount_; }

 private:
  struct Part {
    std::unique_ptr<Morsel> morsel;
    ColumnGuess row;
    std::int64_t valueCount = 0;
    std::exception_ptr error;
  };

  void examine(Part& part) const;
  void examineFields(Part& part, const FileView& view) const;
  void examineDocuments(Part& part, const FileView& view) const;

  Reading reading_;
  /// The reading's own leave every column as text.
  Spellings spellings_;
  std::unique_ptr<Source> source_;
  std::vector<Part> batch_;
  std::int64_t valueCount_ = 0;
};

}  // namespace millrace::rt
