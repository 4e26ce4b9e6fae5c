#pragma once

#include <map>
#include <memory>
#include <vector>

#include "compiler/check/check.h"
#include "compiler/codegen/style.h"
#include "runtime/exec/command_line.h"
#include "runtime/exec/session.h"

namespace millrace {

/// What the entries at a prompt have left behind. Each is checked into one growing program, and the part of that which
/// it needs is then copied, optimised and run as a job. An entry leaves a trace only through keep().
class Session {
 public:
  /// Takes out of the program whatever has been added since the last entry was kept.
  void rollBack();
  /// For an entry that uses these `globals`.
  [[nodiscard]] std::vector<codegen::Slot> slotsFor(const std::vector<const tree::Variable*>& globals) const;
  /// After an entry has run. `sources` are what its part of the program points into.
  void keep(check::Declared now, const std::vector<codegen::Slot>& slots, std::shared_ptr<const void> sources);
  /// Tells the runtime what it needs to know of the entry with this plan.
  void prepareToRun(const plan::Plan& used);
  /// The least id that a table of the next entry can have.
  [[nodiscard]] std::int64_t firstNewId() const { return idCount_; }
  /// In its values and `var` tables.
  [[nodiscard]] std::size_t heldBytes() const;

  Diagnostics libraryErrors;
  check::Library library{libraryErrors};
  tree::Program program;
  plan::Plan plan;
  check::Declared declared;
  std::vector<std::optional<rt::ParamValue>> params;
  rt::Session runtime;

 private:
  void forgetUnreachableRows();

  std::array<std::size_t, 5> sizes_{};
  std::int64_t idCount_ = 0;
  std::map<std::string, plan::OpenColumns> open_;
  std::map<const tree::Variable*, std::int64_t> slots_;
  std::vector<std::shared_ptr<const void>> sources_;
};

}  // namespace millrace
