#include "compiler/optimize/insert_copies.h"

#include <set>

#include "compiler/tree/inspect.h"
#include "compiler/tree/make.h"

namespace millrace::optimize {

using namespace tree;

namespace {

using Variables = std::set<const Variable*>;

class CopyInserter {
 public:
  explicit CopyInserter(Program& program) : program_(program) {}

  /// Gives the variables that `node` may change. `isPlace`: it is to be changed, not read.
  Variables visit(Node& node, bool isPlace) {
    const Variable* changedHere = variableChangedBy(node);
    // From the last operand back, since each is still in use while those after it run.
    Variables changedLater;
    if (changedHere != nullptr) changedLater.insert(changedHere);
    for (std::size_t i = node.operands.size(); i-- > 0;) {
      const bool isOperandPlace = i == 0 && (isPlace || changedHere != nullptr);
      Variables changed = visit(*node.operands[i], isOperandPlace);
      if (!isOperandPlace && needsCopy(node, *node.operands[i], changedLater, isPlace)) {
        node.operands[i] = Make(program_, node.span).node(Copy{}, node.operands[i]->type, {node.operands[i]});
      }
      changedLater.merge(changed);
    }
    return changedLater;
  }

 private:
  [[nodiscard]] static bool needsCopy(const Node& user, const Node& operand, const Variables& changedLater,
                                      bool isKeyOfPlace) {
    const Variable* root = rootOf(&operand);
    if (root == nullptr || !root->isMutable || !types::isCounted(operand.type) || user.is<Do>()) return false;
    return user.is<Let>() || isKeyOfPlace || changedLater.contains(root);
  }

  Program& program_;
};

}  // namespace

void insertCopies(Program& program, Function& function) { CopyInserter(program).visit(*function.body, false); }

}  // namespace millrace::optimize
