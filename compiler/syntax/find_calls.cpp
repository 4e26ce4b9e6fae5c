#include "compiler/syntax/find_calls.h"

namespace millrace::ast {
namespace {

class CallFinder {
 public:
  std::vector<const Call*> find(const Body& body) && {
    visit(body);
    return std::move(calls_);
  }

 private:
  void visitAll(const auto&... parts) { (visit(parts), ...); }

  template <typename T>
  void visit(const std::vector<T>& items) {
    for (const T& item : items) visit(item);
  }
  void visit(const ExprPtr& expr) {
    if (expr) std::visit([this](const auto& node) { visit(node); }, expr->node);
  }
  void visit(const Stmt& statement) {
    std::visit([this](const auto& node) { visit(node); }, statement.node);
  }
  void visit(const Body& body) { visit(body.statements); }
  void visit(const Argument& argument) { visit(argument.value); }

  void visit(const Call& call) { visit(calls_.emplace_back(&call)->arguments); }
  void visit(const Literal& /*literal*/) {}
  void visit(const Name& /*name*/) {}
  void visit(const FormatString& text) { visit(text.parts); }
  void visit(const FormatString::Part& part) { visit(part.value); }
  void visit(const Tuple& tuple) { visit(tuple.items); }
  void visit(const List& list) { visit(list.items); }
  void visit(const Set& set) { visit(set.items); }
  void visit(const Dict& dict) { visit(dict.entries); }
  void visit(const std::pair<ExprPtr, ExprPtr>& entry) { visitAll(entry.first, entry.second); }
  void visit(const Comprehension& loop) { visitAll(loop.item, loop.value, loop.clauses); }
  void visit(const Comprehension::Clause& clause) { visitAll(clause.source, clause.conditions); }
  void visit(const Field& field) { visit(field.object); }
  void visit(const Index& index) { visitAll(index.object, index.indices); }
  void visit(const Slice& slice) { visitAll(slice.object, slice.start, slice.stop, slice.step); }
  void visit(const Unary& unary) { visit(unary.operand); }
  void visit(const Binary& binary) { visitAll(binary.left, binary.right); }
  void visit(const Comparison& comparison) { visit(comparison.operands); }
  void visit(const Conditional& choice) { visitAll(choice.condition, choice.whenTrue, choice.whenFalse); }
  void visit(const Lambda& lambda) { visit(lambda.body); }
  void visit(const Nullable& /*type*/) {}

  void visit(const Let& let) { visit(let.value); }
  void visit(const Assign& assign) { visitAll(assign.target, assign.value); }
  void visit(const If& branch) {
    visitAll(branch.condition, branch.then);
    if (branch.otherwise) visit(*branch.otherwise);
  }
  void visit(const For& loop) { visitAll(loop.source, loop.body); }
  void visit(const While& loop) { visitAll(loop.condition, loop.body); }
  void visit(const Break& /*jump*/) {}
  void visit(const Continue& /*jump*/) {}
  void visit(const Return& exit) { visit(exit.value); }
  void visit(const Emit& emit) { visit(emit.items); }
  void visit(const Assert& assertion) { visitAll(assertion.condition, assertion.message); }
  void visit(const Evaluate& evaluate) { visit(evaluate.value); }
  void visit(const Param& param) { visit(param.defaultValue); }

  std::vector<const Call*> calls_;
};

}  // namespace

std::vector<const Call*> callsIn(const Body& body) { return CallFinder().find(body); }

}  // namespace millrace::ast
