#pragma once

#include <optional>
#include <set>
#include <string>

#include "runtime/formats/row_layout.h"

namespace millrace::rt {

/// A column that was guessed to be empty is compiled as text, which no parser would refuse. If it turns out to hold
/// numbers, say, they must not be compared as text. Its first value decides, however the input is cut into morsels.
class FirstValues {
 public:
  struct Surprise {
    std::int64_t row;
    std::string column;
    std::string value;

    [[nodiscard]] Contradiction contradiction() const;
  };

  void await(std::string column) { awaited_.insert(std::move(column)); }
  [[nodiscard]] bool isAwaiting() const { return !awaited_.empty(); }
  /// Takes the views one at a time, in input order. Gives the earliest first value that is not text.
  [[nodiscard]] std::optional<Surprise> look(const FieldsView& view, const RowLayout& layout,
                                             const Spellings& spellings);

 private:
  std::set<std::string> awaited_;
};

}  // namespace millrace::rt
