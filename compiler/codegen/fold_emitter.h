#pragma once

#include <span>

#include "compiler/codegen/accumulator_state.h"
#include "compiler/codegen/tree_emitter.h"

namespace millrace::codegen {

/// Both ends of a shuffle that folds. A key's state is its accumulators one after another.
class FoldEmitter {
 public:
  FoldEmitter(ModuleBuilder& module, const plan::Shuffle& shuffle, const plan::Fold& fold);

  /// The rt::FoldType.
  [[nodiscard]] llvm::Constant* foldType() const;
  /// Adds a row to its key's state in the task's table.
  void update(Builder& b, const Row& row) const;
  /// Merges the states in a group's records, and runs the rest of the reducer.
  void finish(Builder& b, llvm::Value* key, llvm::Value* view, llvm::Value* begin, llvm::Value* end,
              llvm::Function* next) const;
  /// Writes one record for all those of a view, which have one key of `keySize` bytes.
  void combine(Builder& b, llvm::Value* view, llvm::Value* keySize) const;

 private:
  /// Gives the address of their total state.
  [[nodiscard]] llvm::Value* mergeRecords(Builder& b, llvm::Value* view, llvm::Value* begin, llvm::Value* end) const;
  /// Consumes the state.
  void writeState(Builder& b, llvm::Value* state, llvm::Value* keyBound,
                  llvm::function_ref<void(const Cursor&)> writeKey) const;
  /// A key of one string or one word, optional or not, goes into the table as it is, and is encoded only when it is
  /// saved.
  [[nodiscard]] bool isPlainKey() const;
  [[nodiscard]] bool isTextKey() const { return isPlainKey() && types::present(key_->item())->is(Kind::String); }
  [[nodiscard]] llvm::Value* findPlainState(Builder& b, llvm::Value* key) const;
  void encodeKey(Builder& b, const Cursor& cursor, llvm::Value* key) const;
  [[nodiscard]] llvm::Value* findState(Builder& b, const Row& row) const;
  [[nodiscard]] Surroundings withStates(Builder& b, llvm::Value* state) const;
  /// Runs `body` on each accumulator of the `states`, with `more` after them. In a wide state it is a function that is
  /// shared by accumulators of one kind, as for the columns of a wide Row.
  using PartAction = llvm::function_ref<void(Builder&, std::span<const AccumulatorState>, llvm::Value* more)>;
  void forEachPart(Builder& b, const std::string& name, const Values& states, llvm::Value* more, PartAction body) const;
  void merge(Builder& b, llvm::Value* into, llvm::Value* from) const;
  void save(Builder& b, llvm::Value* key, llvm::Value* state) const;

  ModuleBuilder& module_;
  const plan::Fold& fold_;
  const std::vector<std::size_t>& group_;
  Type key_;
  llvm::StructType* layout_;
};

}  // namespace millrace::codegen
