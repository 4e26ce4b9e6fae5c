#include "compiler/optimize/lower_rejects.h"

#include <algorithm>
#include <map>
#include <set>

#include "compiler/tree/inspect.h"
#include "compiler/tree/make.h"

namespace millrace::optimize {

using namespace tree;

namespace {

/// The id of the `read` that a table's rows come from, if there is one.
std::optional<std::int64_t> originOf(const plan::Table* table) {
  while (table->input != nullptr) table = table->input;
  return std::holds_alternative<plan::ReadFiles>(table->step) ? std::optional(table->id) : std::nullopt;
}

class Lowering {
 public:
  Lowering(Program& program, const plan::Plan& plan, std::span<Function* const> functions) : program_(program) {
    for (Function* function : functions) {
      if (canReject(function->body)) rejecting_.push_back(function);
      walk(function->body, [&](const Node& node) {
        if (const auto* call = node.as<Call>()) called_.insert(call->function);
      });
    }
    for (const plan::Table& table : plan.tables) {
      if (const auto* map = std::get_if<plan::Map>(&table.step)) mappers_[map->mapper] = &table;
    }
  }

  void run() {
    for (Function* function : rejecting_) {
      const auto mapper = mappers_.find(function);
      if (called_.contains(function)) {
        lowerFunction(*function);
      } else if (const auto origin = mapper == mappers_.end() ? std::nullopt : originOf(mapper->second)) {
        lowerMapper(*function, mapper->second->row, *origin);
      } else {
        leaveOnReject(*function->body,
                      [](const Make& make) { return make.primitive("rt_refuse_rejection", types::never(), {}); });
      }
    }
  }

 private:
  [[nodiscard]] bool rejects(const Node& node) const {
    return isReject(node) || (node.is<Call>() && std::ranges::contains(rejecting_, node.as<Call>()->function));
  }

  void leaveOnReject(Node& node, const std::function<Node*(const Make&)>& leave) {
    for (Node* operand : node.operands) leaveOnReject(*operand, leave);
    if (!rejects(node)) return;
    const Make make(program_, node.span);
    const bool isSure = node.type->is(Kind::Never);
    Node* call = make.node(node.op, isSure ? types::unit() : node.type, node.operands);
    Node* check =
        isSure ? leave(make) : make.when(make.primitive("rt_is_rejecting", types::boolean(), {}), leave(make));
    if (call->type->is(Kind::Unit)) {
      node = *make.block({call, check});
    } else {
      Variable* result = make.variable("", node.type);
      node = *make.then({make.let(result, call), check}, make.read(result));
    }
  }

  void lowerFunction(Function& function) {
    const Make make(program_, function.body->span);
    const Label exit = make.label();
    if (function.result->is(Kind::Never)) function.result = types::unit();
    leaveOnReject(*function.body, [&](const Make& here) { return here.leave(exit, here.zero(function.result)); });
    function.body = make.node(Labelled{exit}, function.result, {make.leave(exit, function.body)});
  }

  void lowerMapper(Function& mapper, Type row, std::int64_t origin) {
    const Make make(program_, mapper.body->span);
    const Label exit = make.label();
    std::vector<Node*> statements;
    Node* release = make.nothing();
    if (bool isLate = false; mayHaveEmitted(*mapper.body, false, isLate) && isLate) {
      Variable* held = make.variable("", types::list(row), true);
      Variable* each = make.variable("", row);
      walk(mapper.body, [&](Node& node) {
        if (node.is<Emit>())
          node = *make.statement(Intrinsic{Intrinsic::Kind::ListPush}, {make.read(held), node.operands.front()});
      });
      statements.push_back(make.let(held, make.zero(held->type)));
      release = make.statement(For{each}, {make.read(held), make.emit(make.fields(each), row->names)});
    }
    leaveOnReject(*mapper.body, [&](const Make& here) { return here.leave(exit, here.nothing()); });
    statements.push_back(make.statement(Labelled{exit}, {mapper.body}));
    statements.push_back(make.choose(make.primitive("rt_is_rejecting", types::boolean(), {}),
                                     make.primitive("rt_end_rejection", types::unit(), {make.integer(origin)}),
                                     release));
    mapper.body = make.block(std::move(statements));
  }

  /// Whether a row may have been emitted once `node` has run. Sets `isLate` if one may have been before a reject.
  bool mayHaveEmitted(Node& node, bool before, bool& isLate) const {
    if (node.is<If>()) {
      before = mayHaveEmitted(*node.operands[0], before, isLate);
      const bool inOne = mayHaveEmitted(*node.operands[1], before, isLate);
      return mayHaveEmitted(*node.operands[2], before, isLate) || inOne;
    }
    if (node.is<Loop>() || node.is<For>()) before = before || find(&node, &Node::is<Emit>) != nullptr;
    for (Node* operand : node.operands) before = mayHaveEmitted(*operand, before, isLate);
    isLate = isLate || (before && rejects(node));
    return before || node.is<Emit>();
  }

  Program& program_;
  std::vector<Function*> rejecting_;
  std::set<const Function*> called_;
  std::map<const Function*, const plan::Table*> mappers_;
};

}  // namespace

void lowerRejects(Program& program, const plan::Plan& plan, std::span<Function* const> functions) {
  Lowering(program, plan, functions).run();
}

}  // namespace millrace::optimize
