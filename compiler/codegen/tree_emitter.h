#pragma once

// From the typed tree to IR. The methods are split over the emit_*.cpp files by family.

#include <functional>
#include <map>
#include <vector>

#include "compiler/codegen/references.h"
#include "compiler/codegen/row.h"
#include "compiler/plan/stages.h"

namespace millrace::codegen {

/// What the code around a function's body provides for it.
struct Surroundings {
  /// For top-level code.
  const plan::Schedule* schedule = nullptr;
  /// For a library function: its caller's place in the script.
  llvm::Value* site = nullptr;
  /// For a block: takes the address of each row that it emits, borrowed.
  llvm::Function* next = nullptr;
  /// For a reducer: its group. `readRow` fills a row, and gives the fields of it that are owned.
  llvm::Value* rowCount = nullptr;
  std::function<std::vector<Owner>(llvm::Value* index, const Row&)> readRow;
  /// For the parts of a fold: where its states are.
  std::map<const tree::Accumulator*, llvm::Value*> states;
};

/// Emits the function's body in place, and gives its result, owned. `arguments` are the addresses of borrowed values.
/// A parameter after the last of them is a reducer's rows.
llvm::Value* emitBody(Builder& b, const tree::Function& function, const Values& arguments, Surroundings surroundings);

class TreeEmitter {
 public:
  using Node = tree::Node;

  TreeEmitter(Builder& b, Surroundings surroundings) : b_(b), around_(std::move(surroundings)) {}

  llvm::Value* run(const tree::Function& function, const Values& arguments);

 private:
  /// A value that is borrowed needs no release, and one that is owned needs exactly one.
  struct Value {
    llvm::Value* ir;
    Type type;
    bool isOwned = false;
  };
  struct Target {
    llvm::BasicBlock* block;
    llvm::Value* result;
    Type type;
    std::size_t debtCount;
  };
  /// Something to free, which a `reject` in the middle of any expression must not skip.
  struct Debt {
    std::function<void()> pay;
    /// Its scope pays it at the end. Any other lapses with the node being emitted, which by then has paid it itself.
    bool isOfScope = false;
    /// By target: code that pays this and those before it, and goes there. Sharing it keeps code linear in size.
    std::map<llvm::BasicBlock*, llvm::BasicBlock*> exits;
  };

  // emit_values.cpp
  Value emit(const Node& node);
  /// As an owned value of `type`, which is the node's own unless the node never ends.
  llvm::Value* take(const Node& node, Type type);
  llvm::Value* take(const Node& node) { return take(node, node.type); }
  llvm::Value* own(Value value);
  void drop(Value value);
  /// For a value that waits while later operands of its node are emitted: has a Leave among them release it.
  Value pending(Value value);
  /// Gives `use` the values of the operands from `first` on, borrowed.
  llvm::Value* withOperands(const Node& node, std::size_t first, llvm::function_ref<llvm::Value*(const Values&)> use);
  [[nodiscard]] static Value owned(llvm::Value* value, const Node& node) { return {value, node.type, true}; }
  [[nodiscard]] Value nothing(const Node& node) const { return {b_.module.zero(node.type), node.type}; }
  /// `combine` of the two operands, or null if either is.
  Value passingNull(const Node& node, llvm::function_ref<llvm::Value*(llvm::Value*, llvm::Value*)> combine);
  llvm::Value* siteOf(const Node& node);
  /// So that running out of memory names this place.
  void mayAllocate(const Node& node);
  Value emit(const tree::Constant& constant, const Node& node);
  Value emit(const tree::Zero& zero, const Node& node);
  Value emit(const tree::MakeRecord& make, const Node& node);
  Value emit(const tree::MakeContainer& make, const Node& node);
  Value emit(const tree::Arithmetic& arithmetic, const Node& node);
  Value emit(const tree::Compare& comparison, const Node& node);
  Value emit(const tree::Extreme& extreme, const Node& node);
  Value emit(const tree::ToFloat& conversion, const Node& node);
  Value emit(const tree::Wrap& wrap, const Node& node);
  Value emit(const tree::IsNull& test, const Node& node);
  Value emit(const tree::Coalesce& coalesce, const Node& node);
  Value emit(const tree::Copy& copy, const Node& node);

  // emit_places.cpp
  Value emit(const tree::Read& read, const Node& node);
  Value emit(const tree::Field& field, const Node& node);
  Value emit(const tree::Item& item, const Node& node);
  Value emit(const tree::ItemOrDefault& item, const Node& node);
  Value emit(const tree::Unwrap& unwrap, const Node& node);
  Value emit(const tree::Let& let, const Node& node);
  Value emit(const tree::Assign& assign, const Node& node);
  /// A part of `whole`, which is released if it was owned.
  Value partOf(Value whole, llvm::Value* part, Type type);
  llvm::Value* addressOf(const tree::Variable& variable);
  /// Makes every container on the way unique. With `addsKey`, the last dict gains the key if it lacks it.
  llvm::Value* addressOf(const Node& place, bool addsKey = false);
  llvm::Value* step(const Node& part, llvm::Value* whole, const Values& keys, bool addsKey);
  llvm::Value* itemAddress(const Node& item, llvm::Value* container, llvm::Value* key);
  void requirePresent(const Node& unwrap, llvm::Value* optional);

  // emit_control.cpp
  Value emit(const tree::Do& block, const Node& node);
  Value emit(const tree::If& branch, const Node& node);
  Value emit(const tree::Labelled& labelled, const Node& node);
  Value emit(const tree::Leave& leave, const Node& node);
  Value emit(const tree::Loop& loop, const Node& node);
  Value emit(const tree::For& loop, const Node& node);
  Value emit(const tree::Collect& collect, const Node& node);
  Value emit(const tree::Yield& yield, const Node& node);
  Value emit(const tree::Emit& output, const Node& node);
  Value emit(const tree::Close& close, const Node& node);
  /// Gives a variable's address, and has the current scope release the value if it is owned.
  llvm::Value* keep(Value value);
  void allowInterruption();
  void inScope(llvm::function_ref<void()> body);
  void releaseWithScope(Owner owner);
  void leaveFor(const Target& target);

  // emit_tables.cpp
  Value emit(const tree::Define& define, const Node& node);
  Value emit(const tree::IsRescanned& test, const Node& node);
  Value emit(const tree::Run& run, const Node& node);
  Value emit(const tree::Gather& gather, const Node& node);
  llvm::Value* fill(const tree::Gather& gather, const Node& node);

  // emit_calls.cpp
  Value emit(const tree::Call& call, const Node& node);
  Value emit(const tree::Primitive& primitive, const Node& node);
  Value emit(const tree::Intrinsic& intrinsic, const Node& node);
  Value emit(const tree::Open& open, const Node& node);
  Value emit(const tree::Accumulate& accumulate, const Node& node);
  Value emit(const tree::Result& result, const Node& node);
  Value emit(const tree::Settle& settle, const Node& node);
  /// As withOperands, but where the node changes its first operand, that one is an address.
  Value withArguments(const Node& node, llvm::function_ref<llvm::Value*(const Values&)> use);
  llvm::Value* applyIntrinsic(tree::Intrinsic::Kind kind, const Node& node, const Values& arguments);

  // emit_foreign.cpp
  Value emit(const tree::Foreign& foreign, const Node& node);

  Builder& b_;
  Surroundings around_;
  std::map<const tree::Variable*, llvm::Value*> addresses_;
  std::map<tree::Label, Target> targets_;
  std::vector<Debt> debts_;
};

}  // namespace millrace::codegen
