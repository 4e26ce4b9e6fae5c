#include "compiler/optimize/columns_read.h"

#include <set>

#include "compiler/tree/inspect.h"
#include "compiler/tree/make.h"

namespace millrace::optimize {

using namespace tree;

namespace {

class ColumnFinder {
 public:
  explicit ColumnFinder(const Variable* input) : input_(input) {
    const bool isRows = input->type->is(Kind::Rows);
    columns_.resize((isRows ? input->type->item() : input->type)->parts.size());
    if (!isRows) rows_.insert(input);
  }

  plan::Columns find(const Node* body) {
    visit(*body);
    return columns_;
  }

 private:
  [[nodiscard]] bool isRow(const Node& node) const {
    if (const auto* read = node.as<Read>()) return rows_.contains(read->variable);
    return node.is<Item>() && node.operands.front()->reads(input_) && input_->type->is(Kind::Rows);
  }

  void visit(const Node& node) {
    if (const auto* loop = node.as<For>(); loop != nullptr && node.operands.front()->reads(input_)) {
      rows_.insert(loop->variable);
    }
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      visit(*node.operands[i]);
      if (isRow(*node.operands[i])) noteUse(node, i);
    }
  }

  /// A row is followed into variables and functions. Any other use of it as a whole needs every column.
  void noteUse(const Node& user, std::size_t operand) {
    const auto* let = user.as<Let>();
    const auto* call = user.as<Call>();
    if (const auto* field = user.as<Field>()) {
      columns_[field->index] = true;
    } else if (let != nullptr && !let->variable->isMutable) {
      rows_.insert(let->variable);
    } else if (call != nullptr) {
      if (rows_.insert(call->function->parameters[operand]).second) visit(*call->function->body);
    } else {
      columns_.assign(columns_.size(), true);
    }
  }

  const Variable* input_;
  std::set<const Variable*> rows_;
  plan::Columns columns_;
};

}  // namespace

plan::Columns columnsRead(const Function& block) { return ColumnFinder(block.parameters.back()).find(block.body); }

void pruneEmits(Program& program, Function& block, const plan::Columns& wanted) {
  walk(block.body, [&](Node& node) {
    if (!node.is<Emit>()) return;
    std::vector<Node*>& fields = node.operands.front()->operands;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (!wanted[i] && !hasEffects(fields[i])) fields[i] = Make(program, node.span).zero(fields[i]->type);
    }
  });
}

}  // namespace millrace::optimize
