#include "compiler/optimize/hoist_constants.h"

#include <algorithm>

#include "compiler/tree/inspect.h"
#include "compiler/tree/make.h"

namespace millrace::optimize {

using namespace tree;

namespace {

bool isConstant(const Node* node) {
  const bool isPlain = node->is<Constant>() || node->is<Zero>() || node->is<Wrap>() || node->is<MakeRecord>() ||
                       node->is<MakeContainer>();
  return isPlain && std::ranges::all_of(node->operands, isConstant);
}

}  // namespace

void hoistConstants(Program& program, std::span<Function* const> functions) {
  std::vector<Node*> definitions;
  for (const Function* function : functions) {
    if (function == program.main) continue;
    walk(function->body, [&](Node& node) {
      if (!node.is<MakeContainer>() || node.operands.empty() || !isConstant(&node)) return;
      const Make make(program, node.span);
      Variable* constant = make.variable("constant", node.type, false, Storage::Global);
      definitions.push_back(make.let(constant, make.clone(&node)));
      node = *make.read(constant);
    });
  }
  program.main->body->operands.insert_range(program.main->body->operands.begin(), definitions);
}

}  // namespace millrace::optimize
