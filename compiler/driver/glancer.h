#pragma once

#include "compiler/check/check.h"
#include "compiler/driver/constants.h"

namespace millrace {

/// Finds columns for an editor, which asks after every key. It runs none of the script, and reads only the start of
/// local files. Where that is not enough the columns are unknown, and nothing that uses them is an error.
class Glancer final : public check::ColumnFinder {
 public:
  Glancer(tree::Program& program, const rt::JobOptions& options) : program_(program), constants_(program, options) {}

  Columns find(const check::ReadArguments& read) override;
  tree::Node* declare(const plan::Table& table, std::size_t guess) override;

  [[nodiscard]] bool knowsAll() const { return unknownCount_ == 0; }

 private:
  tree::Program& program_;
  Constants constants_;
  int unknownCount_ = 0;
};

}  // namespace millrace
