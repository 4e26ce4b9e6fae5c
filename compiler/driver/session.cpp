#include "compiler/driver/session.h"

#include <ranges>
#include <set>

#include "runtime/shuffle/survey.h"

namespace millrace {

namespace {

void shorten(auto& items, std::size_t size) {
  while (items.size() > size) items.pop_back();
}

void addStoredIds(const plan::Table* table, std::set<const plan::Table*>& seen, std::set<std::int64_t>& ids) {
  for (; table != nullptr && seen.insert(table).second; table = table->input) {
    if (std::holds_alternative<plan::Stored>(table->step)) ids.insert(table->id);
    addStoredIds(table->other, seen, ids);
  }
}

}  // namespace

void Session::rollBack() {
  const auto [nodes, variables, functions, accumulators, tables] = sizes_;
  shorten(program.nodes, nodes);
  shorten(program.variables, variables);
  shorten(program.functions, functions);
  shorten(program.accumulators, accumulators);
  shorten(program.params, params.size());
  program.countsFreely = false;
  shorten(plan.tables, tables);
  plan.sinks.clear();
  plan.open = open_;
  plan.idCount = idCount_;
}

std::vector<codegen::Slot> Session::slotsFor(const std::vector<const tree::Variable*>& globals) const {
  std::vector<codegen::Slot> slots;
  std::int64_t next = std::ssize(slots_);
  for (const tree::Variable* global : globals) {
    const auto known = slots_.find(global);
    slots.push_back({.variable = global,
                     .number = known != slots_.end() ? known->second : next++,
                     .isFilled = known != slots_.end()});
  }
  return slots;
}

void Session::prepareToRun(const plan::Plan& used) {
  runtime.firstNewId = runtime.oldestSurveyId = idCount_;
  for (const plan::Table& table : used.tables) {
    if (types::hasOpenColumns(table.row) || std::holds_alternative<plan::Sieve>(table.step))
      runtime.oldestSurveyId = std::min(runtime.oldestSurveyId, table.id);
  }
}

void Session::keep(check::Declared now, const std::vector<codegen::Slot>& slots, std::shared_ptr<const void> sources) {
  declared = std::move(now);
  for (const codegen::Slot& slot : slots) slots_[slot.variable] = slot.number;
  sources_.push_back(std::move(sources));
  sizes_ = {program.nodes.size(), program.variables.size(), program.functions.size(), program.accumulators.size(),
            plan.tables.size()};
  idCount_ = plan.idCount;
  open_ = plan.open;
  forgetUnreachableRows();
}

// That includes the rows that were kept only to be used twice, since they lack the columns that this entry did not
// need.
void Session::forgetUnreachableRows() {
  std::set<const plan::Table*> seen;
  std::set<std::int64_t> reachable;
  for (const check::Binding& binding : std::views::values(declared.globals.names)) {
    if (const auto* variable = std::get_if<check::TableVariable>(&binding)) reachable.insert(variable->id);
    if (const auto* table = std::get_if<plan::Table*>(&binding)) addStoredIds(*table, seen, reachable);
  }
  std::erase_if(runtime.tables.kept, [&](const auto& rows) { return !reachable.contains(rows.first); });
}

std::size_t Session::heldBytes() const {
  std::size_t bytes = runtime.task.heap.heldBytes();
  for (const std::vector<rt::Piece>& rows : std::views::values(runtime.tables.kept)) bytes += rt::totalBytes(rows);
  return bytes;
}

}  // namespace millrace
