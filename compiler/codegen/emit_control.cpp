// Scopes, branches, loops, and the ways out of them.

#include <ranges>

#include "compiler/codegen/accumulator_state.h"
#include "compiler/codegen/containers.h"
#include "compiler/codegen/references.h"
#include "compiler/codegen/tree_emitter.h"

namespace millrace::codegen {

using namespace tree;

namespace {

/// The variable that holds this very row already, or null.
Variable* passedThrough(const Node& row) {
  Variable* whole = nullptr;
  for (std::size_t i = 0; i < row.operands.size(); ++i) {
    const Node& field = *row.operands[i];
    const auto* read = field.is<Field>() && field.as<Field>()->index == i ? field.operands[0]->as<Read>() : nullptr;
    if (read == nullptr || (whole != nullptr && whole != read->variable)) return nullptr;
    whole = read->variable;
  }
  return whole != nullptr && whole->type == row.type ? whole : nullptr;
}

}  // namespace

llvm::Value* TreeEmitter::keep(Value value) {
  llvm::Value* address = b_.slotWith(value.ir);
  if (value.isOwned && types::isCounted(value.type)) releaseWithScope({.address = address, .type = value.type});
  return address;
}

void TreeEmitter::releaseWithScope(Owner owner) {
  debts_.push_back({.pay = [this, owner] { releaseAll(b_, {&owner, 1}); }, .isOfScope = true});
}

void TreeEmitter::inScope(llvm::function_ref<void()> body) {
  const std::size_t outer = debts_.size();
  body();
  for (const Debt& debt : std::span(debts_).subspan(outer)) {
    if (debt.isOfScope) debt.pay();
  }
  debts_.resize(outer);
}

void TreeEmitter::leaveFor(const Target& target) {
  for (Debt& debt : std::views::reverse(std::span(debts_).subspan(target.debtCount))) {
    llvm::BasicBlock*& exit = debt.exits[target.block];
    if (exit != nullptr) {
      b_.jump(exit);
      return;
    }
    b_.land(exit = b_.label("leave"));
    debt.pay();
  }
  b_.jump(target.block);
}

void TreeEmitter::allowInterruption() {
  if (b_.module.style().isEntry) b_.call("rt_poll_interruption", {});
}

TreeEmitter::Value TreeEmitter::emit(const Do& /*block*/, const Node& node) {
  const bool hasValue = !node.type->is(Kind::Unit) && !node.type->is(Kind::Never);
  Value result = nothing(node);
  inScope([&] {
    for (const Node* statement : std::span(node.operands).first(node.operands.size() - (hasValue ? 1 : 0))) {
      drop(emit(*statement));
      // A `return` from the loop that follows skips the result, which would have freed the state.
      if (const auto* open = statement->as<Open>())
        debts_.push_back({.pay = [this, open, statement] { emit(Close{open->accumulator}, *statement); }});
    }
    if (hasValue) result = owned(take(*node.operands.back()), node);
  });
  return result;
}

TreeEmitter::Value TreeEmitter::emit(const If& /*branch*/, const Node& node) {
  return owned(b_.choose(
                   take(*node.operands[0]), [&] { return take(*node.operands[1], node.type); },
                   [&] { return take(*node.operands[2], node.type); }),
               node);
}

TreeEmitter::Value TreeEmitter::emit(const Labelled& labelled, const Node& node) {
  const Target target{.block = b_.label("end"),
                      .result = b_.slot(b_.module.typeOf(node.type)),
                      .type = node.type,
                      .debtCount = debts_.size()};
  targets_.insert_or_assign(labelled.label, target);
  drop(emit(*node.operands[0]));
  if (!node.type->is(Kind::Unit)) b_.unreachable();
  b_.land(target.block);
  return node.type->is(Kind::Unit) ? nothing(node) : owned(b_.load(node.type, target.result), node);
}

TreeEmitter::Value TreeEmitter::emit(const Leave& leave, const Node& node) {
  const Target target = targets_.at(leave.label);
  b_.store(target.result, take(*node.operands[0], target.type));
  leaveFor(target);
  return nothing(node);
}

TreeEmitter::Value TreeEmitter::emit(const Loop& loop, const Node& node) {
  b_.loopWhile([&] { return b_.ir.getTrue(); },
               [&] {
                 if (loop.mayNeverEnd) b_.call("rt_poll", {b_.task});
                 allowInterruption();
                 drop(emit(*node.operands[0]));
               });
  return nothing(node);
}

TreeEmitter::Value TreeEmitter::emit(const For& loop, const Node& node) {
  const Type item = loop.variable->type;
  const auto runBody = [&](llvm::Value* address, const std::vector<Owner>& owned) {
    inScope([&] {
      addresses_[loop.variable] = address;
      for (const Owner owner : owned) releaseWithScope(owner);
      allowInterruption();
      drop(emit(*node.operands[1]));
    });
  };
  inScope([&] {
    const Value source = emit(*node.operands[0]);
    keep(source);
    if (source.type->is(Kind::Rows)) {
      const Row row(b_, item);
      b_.forRange(b_.integer(0), around_.rowCount,
                  [&](llvm::Value* index) { runBody(row.address(), around_.readRow(index, row)); });
    } else {
      forEachEntry(b_, source.ir, source.type, [&](llvm::Value* entry) {
        runBody(b_.slotWith(source.type->is(Kind::Dict) ? b_.field(entry, 0) : entry), {});
      });
    }
  });
  return nothing(node);
}

TreeEmitter::Value TreeEmitter::emit(const Collect& collect, const Node& node) {
  llvm::Value* container = b_.slotWith(b_.module.zero(node.type));
  targets_.insert_or_assign(collect.label, Target{.result = container, .type = node.type});
  debts_.push_back({.pay = [this, container, &node] { drop(owned(b_.loadPointer(container), node)); }});
  drop(emit(*node.operands[0]));
  return owned(b_.loadPointer(container), node);
}

TreeEmitter::Value TreeEmitter::emit(const Yield& yield, const Node& node) {
  const Target target = targets_.at(yield.label);
  llvm::Value* entry = take(*node.operands[0]);
  mayAllocate(node);
  addEntry(b_, target.result, target.type, entry);
  return nothing(node);
}

// The next step only borrows the row, so its fields need no references of their own.
TreeEmitter::Value TreeEmitter::emit(const Emit& /*output*/, const Node& node) {
  const Node& record = *node.operands[0];
  if (Variable* whole = passedThrough(record)) {
    b_.call(around_.next, {addressOf(*whole)});
    return nothing(node);
  }
  const Row row(b_, record.type);
  inScope([&] {
    for (std::size_t i = 0; i < record.operands.size(); ++i) {
      const Value field = emit(*record.operands[i]);
      row.set(i, field.ir);
      if (field.isOwned && types::isCounted(field.type)) keep(field);
    }
    b_.call(around_.next, {row.address()});
  });
  return nothing(node);
}

TreeEmitter::Value TreeEmitter::emit(const Close& close, const Node& node) {
  AccumulatorState(b_, *close.accumulator, around_.states.at(close.accumulator)).dispose();
  return nothing(node);
}

}  // namespace millrace::codegen
