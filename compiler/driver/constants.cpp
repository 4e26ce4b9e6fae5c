#include "compiler/driver/constants.h"

#include <algorithm>
#include <set>

#include "compiler/backend/backend.h"
#include "compiler/codegen/generate.h"
#include "compiler/optimize/optimize.h"
#include "compiler/tree/inspect.h"
#include "compiler/tree/make.h"
#include "runtime/exec/run_job.h"

namespace millrace {

using namespace tree;

namespace {

bool readsParam(const Node& node) { return symbolOf(node).starts_with("rt_param_"); }

std::size_t paramNumber(const Node& node) { return *constantIn<std::int64_t>(node.operands.front()); }

template <typename Scalar>
std::optional<Constants::Value> asValue(const Scalar& scalar) {
  using Result = std::optional<Constants::Value>;
  return std::visit(Overloaded{[](const std::string& text) { return Result(std::vector{text}); },
                               [](std::int64_t number) { return Result(std::vector{std::to_string(number)}); },
                               [](bool flag) { return Result(std::vector<std::string>{flag ? "1" : "0"}); },
                               [](const auto&) { return Result(); }},
                    scalar);
}

/// Those that it reads and does not declare.
std::set<const Variable*> freeVariables(const Node* root) {
  std::set<const Variable*> variables;
  if (const auto* read = root->as<Read>()) variables.insert(read->variable);
  for (const Node* operand : root->operands) variables.merge(freeVariables(operand));
  for (const Node* operand : root->operands) {
    if (const auto* let = operand->as<Let>()) variables.erase(let->variable);
  }
  if (const auto* loop = root->as<For>()) variables.erase(loop->variable);
  return variables;
}

}  // namespace

/// A program that gives the values of some expressions. It has copies of their nodes, since the optimiser changes them.
class Constants::Slice {
 public:
  Slice(Constants& constants, Span span) : constants_(constants), make_(program_, span) {
    program_.labelCount = constants.program_.labelCount;
  }

  void give(const std::string& name, const Node* expression) {
    Node* value = copy(expression);
    statements_.push_back(make_.give(0, {{name, value}}));
  }

  [[nodiscard]] const std::optional<Obstacle>& obstacle() const { return obstacle_; }

  rt::Options run() && {
    program_.main = make_.function("main", {});
    program_.main->body = make_.block(std::move(statements_));
    const plan::Plan noTables;
    Diagnostics none;
    const plan::Schedule schedule = optimize::optimize(program_, noTables, none);
    return rt::evaluate(backend::loadProgram(codegen::generate(program_, schedule, {.isQuick = true})),
                        constants_.options_)[0];
  }

 private:
  Node* copy(const Node* original) {
    original = constants_.chosen(original);
    requireConstant(*original);
    Node* node = make_.at(original->span).node(original->op, original->type);
    if (const auto* let = node->as<Let>()) declared_.insert(let->variable);
    if (const auto* loop = node->as<For>()) declared_.insert(loop->variable);
    if (const auto* read = node->as<Read>()) declare(read->variable, node->span);
    if (auto* call = std::get_if<Call>(&node->op)) call->function = copy(*call->function);
    for (const Node* operand : original->operands) node->operands.push_back(copy(operand));
    return node;
  }

  Function* copy(const Function& original) {
    Function*& function = functions_[&original];
    if (function != nullptr) return function;
    function = &program_.functions.emplace_back(original);
    declared_.insert_range(original.parameters);
    if (original.body == nullptr) {
      refuse({.span = original.span, .reason = "`" + original.name + "` needs this table itself"});
    } else {
      function->body = copy(original.body);
    }
    return function;
  }

  void declare(Variable* variable, Span use) {
    if (obstacle_ || !declared_.insert(variable).second) return;
    const std::string name = variable->name.empty() ? "this" : "`" + variable->name + "`";
    const Node* definition = constants_.definitionOf(variable);
    if (variable->isMutable) {
      refuse({.span = use, .reason = name + " is a `var`"});
    } else if (definition == nullptr) {
      refuse({.span = use, .reason = name + " is known only when the job runs"});
    } else {
      Node* value = copy(definition);
      statements_.push_back(make_.let(variable, value));
    }
  }

  void requireConstant(const Node& node) {
    if (node.is<Run>() || node.is<Define>() || symbolOf(node) == "rt_counter_value") {
      refuse({.span = node.span, .reason = "this comes from a table"});
    } else if (node.is<Foreign>()) {
      refuse({.span = node.span, .reason = "an `extern fn` is called only when the job runs"});
    } else if (readsParam(node) && constants_.givenValue(node) == nullptr) {
      const std::string& name = constants_.program_.params[paramNumber(node)].name;
      refuse({.span = node.span, .reason = "`" + name + "` has no default", .missingParam = name});
    }
  }

  void refuse(Obstacle obstacle) {
    if (!obstacle_) obstacle_ = std::move(obstacle);
  }

  Constants& constants_;
  Program program_;
  Make make_;
  std::vector<Node*> statements_;
  std::set<const Variable*> declared_;
  std::map<const Function*, Function*> functions_;
  std::optional<Obstacle> obstacle_;
};

std::expected<rt::Options, Constants::Obstacle> Constants::evaluate(const Options& expressions) {
  Slice slice(*this, expressions.begin()->second->span);
  rt::Options values;
  std::vector<std::string> unknown;
  for (const auto& [name, expression] : expressions) {
    if (auto value = lookUp(expression)) {
      values[name] = std::move(*value);
    } else {
      slice.give(unknown.emplace_back(name), expression);
    }
  }
  if (const auto& obstacle = slice.obstacle()) return std::unexpected(*obstacle);
  if (unknown.empty()) return values;
  rt::Options given = std::move(slice).run();
  for (const std::string& name : unknown) values[name] = computed_[resolve(expressions.at(name))] = given[name];
  return values;
}

std::optional<Constants::Value> Constants::endings(const Node* node) {
  if (std::optional<Value> whole = lookUp(node)) return whole;
  node = resolve(node);
  Value all;
  if (symbolOf(*node) == "rt_str_concat") {
    const std::optional<Value> last = endings(node->operands.back());
    return last ? std::optional(Value{"*" + last->front()}) : std::nullopt;
  }
  if (!node->is<MakeContainer>()) return std::nullopt;
  for (const Node* item : node->operands) {
    const std::optional<Value> ending = endings(item);
    if (!ending) return std::nullopt;
    all.push_back(ending->front());
  }
  return all;
}

bool Constants::areEqual(const Node* first, const Node* second) {
  first = resolve(first);
  second = resolve(second);
  if (first == second) return true;
  const std::set<const Variable*> variables = freeVariables(first);
  const bool isWrittenAlike = first->span.text() == second->span.text() && variables == freeVariables(second);
  return (isWrittenAlike || isSame(first, second)) && !variables.empty() &&
         std::ranges::none_of(variables, &Variable::isMutable);
}

Node* Constants::definitionOf(const Variable* variable) {
  // The statements around the one being checked are not in the tree yet, but every node is in the program.
  for (; indexedNodes_ < program_.nodes.size(); ++indexedNodes_) {
    const Node& node = program_.nodes[indexedNodes_];
    if (!node.is<Let>()) continue;
    const auto [entry, isFirst] = definitions_.emplace(node.as<Let>()->variable, node.operands.front());
    if (!isFirst) entry->second = nullptr;
  }
  const auto found = definitions_.find(variable);
  return found == definitions_.end() ? nullptr : found->second;
}

const rt::ParamValue* Constants::givenValue(const Node& node) const {
  if (!knowsParams_ || !readsParam(node) || paramNumber(node) >= options_.params.size()) return nullptr;
  const std::optional<rt::ParamValue>& value = options_.params[paramNumber(node)];
  return value ? &*value : nullptr;
}

const Node* Constants::chosen(const Node* node) const {
  if (!knowsParams_ || !node->is<If>() || symbolOf(*node->operands[0]) != "rt_param_is_given") return node;
  return node->operands[givenValue(*node->operands[0]) != nullptr ? 1 : 2];
}

const Node* Constants::resolve(const Node* node) {
  const Node* next = chosen(node);
  if (node->is<Wrap>() || node->is<Unwrap>()) next = node->operands.front();
  if (const auto* read = node->as<Read>(); read != nullptr && !read->variable->isMutable)
    next = definitionOf(read->variable);
  return next == nullptr || next == node ? node : resolve(next);
}

std::optional<Constants::Value> Constants::lookUp(const Node* node) {
  node = resolve(node);
  if (const auto known = computed_.find(node); known != computed_.end()) return known->second;
  if (const auto* constant = node->as<Constant>()) return asValue(constant->value);
  if (const rt::ParamValue* given = givenValue(*node)) return asValue(*given);
  if (symbolOf(*node) == "rt_str_concat") {
    const std::optional<Value> left = lookUp(node->operands.front());
    const std::optional<Value> right = left ? lookUp(node->operands.back()) : std::nullopt;
    // Each `let` can double a string.
    constexpr std::size_t kMostBytes = 4096;
    if (!right || left->front().size() + right->front().size() > kMostBytes) return std::nullopt;
    return computed_[node] = {left->front() + right->front()};
  }
  if (!node->type->is(Kind::List) || !(node->is<MakeContainer>() || node->is<Zero>())) return std::nullopt;
  Value items;
  for (const Node* operand : node->operands) {
    const std::optional<Value> item = lookUp(operand);
    if (!item) return std::nullopt;
    items.push_back(item->front());
  }
  return items;
}

}  // namespace millrace
