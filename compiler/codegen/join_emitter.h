#pragma once

#include "compiler/codegen/row_records.h"

namespace millrace::codegen {

/// Both sides of a join. Whether it probes a hash table or goes through the shuffle is decided as the job runs, so the
/// steps after it are a function that both ways call.
class JoinEmitter {
 public:
  /// With `notesOrigins`, left rows that go through the shuffle remember where they came from.
  explicit JoinEmitter(const plan::Sides& sides, bool notesOrigins = false);

  void writeRight(Builder& b, const Row& row) const;

  /// A function of (left row, whether that is there, right record or null), which hands their joined row to `next`.
  [[nodiscard]] llvm::Function* definePair(ModuleBuilder& module, llvm::Function* next) const;
  /// Pairs a left row with its matches, or else writes it for the shuffle. `feed` is the join's number in its stage.
  void probe(Builder& b, const Row& row, std::size_t feed, llvm::Function* pair) const;
  /// Walks an rt::JoinedView.
  void resume(Builder& b, llvm::Value* view, llvm::Function* pair) const;
  [[nodiscard]] llvm::Value* describe(Builder& b, llvm::Value* view) const;

 private:
  void write(Builder& b, const Row& row, bool isRight) const;
  /// The first record from `candidate` on that has `key`, or null.
  [[nodiscard]] llvm::Value* findMatch(Builder& b, llvm::Value* table, llvm::Value* candidate, llvm::Value* key) const;

  const plan::Sides& sides_;
  const plan::Join& join_;
  RowRecords left_;
  RowRecords right_;
  /// Without its optional.
  Type key_;
  bool notesOrigins_;
};

}  // namespace millrace::codegen
