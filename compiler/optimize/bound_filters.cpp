#include "compiler/optimize/bound_filters.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>
#include <utility>

#include "compiler/tree/inspect.h"
#include "compiler/tree/make.h"
#include "runtime/abi/stage.h"

namespace millrace::optimize {

using namespace tree;

namespace {

std::optional<std::size_t> columnAt(const Node& node, const Variable* row) {
  const bool isColumn = node.is<Field>() && node.operands.front()->reads(row) && !node.type->isNested();
  return isColumn ? std::optional(node.as<Field>()->index) : std::nullopt;
}

class TestWriter {
 public:
  TestWriter(const Make& make, plan::Scan& scan)
      : make_(make),
        read_(scan.boundColumns = plan::Columns(scan.columns.size())),
        least_(make.variable("", scan.table->row)),
        greatest_(make.variable("", scan.table->row)) {
    for (const bool isUsed : scan.columns) knowledge_.push_back(isUsed ? make.variable("", types::integer()) : nullptr);
  }

  /// Null if it would always be true.
  Function* write(std::span<const plan::Map* const> filters) {
    Node* all = make_.boolean(true);
    for (const plan::Map* filter : filters) {
      row_ = filter->mapper->parameters.front();
      all = make_.both(mayHold(*filter->condition), all);
    }
    if (!std::ranges::contains(read_, true)) return nullptr;
    Function* test = make_.function("may_match", {least_, greatest_});
    std::ranges::copy_if(knowledge_, std::back_inserter(test->parameters),
                         [](const Variable* each) { return each != nullptr; });
    test->result = types::boolean();
    test->body = all;
    return test;
  }

 private:
  /// False only if `condition` is false of every row.
  Node* mayHold(Node& condition) {
    const std::vector<Node*>& operands = condition.operands;
    if (isAnd(condition)) return make_.both(mayHold(*operands[0]), mayHold(*operands[1]));
    if (isOr(condition)) return make_.either(mayHold(*operands[0]), mayHold(*operands[2]));
    if (const auto* comparison = condition.as<Compare>();
        comparison != nullptr && comparison->relation != Relation::NotEqual) {
      if (Node* test = inRange(*operands[0], comparison->relation, *operands[1])) return test;
      if (Node* test = inRange(*operands[1], mirrored(comparison->relation), *operands[0])) return test;
    }
    return withValues(condition);
  }

  /// Null unless it compares a column with a value that is the same for all rows, and is not null.
  Node* inRange(Node& left, Relation relation, Node& right) {
    const std::optional<std::size_t> column = columnAt(left, row_);
    if (!column || mentions(&right, row_) || right.type->is(Kind::Optional)) return nullptr;
    const auto compare = [&](Variable* end, Relation how) {
      return make_.compare(how, make_.field(make_.read(end), *column), make_.clone(&right));
    };
    const bool isBelow = relation == Relation::Less || relation == Relation::LessEqual;
    Node* test = relation == Relation::Equal
                     ? make_.both(compare(least_, Relation::LessEqual), compare(greatest_, Relation::GreaterEqual))
                     : compare(isBelow ? least_ : greatest_, relation);
    return make_.either(knowsLessThan(*column, rt::Knowledge::Range), test);
  }

  /// The condition itself, where each column that it reads has one value.
  Node* withValues(Node& condition) {
    std::set<std::size_t> columns;
    std::int64_t otherUses = 0;
    walk(&condition, [&](const Node& node) {
      if (const auto column = columnAt(node, row_)) columns.insert(*column);
      otherUses += (node.reads(row_) ? 1 : 0) - (columnAt(node, row_) ? 1 : 0);
    });
    if (otherUses != 0 || columns.empty()) return make_.boolean(true);
    Node* test = make_.clone(&condition);
    walk(test, [&](Node& node) {
      if (node.reads(row_)) node.op = Read{least_};
    });
    for (const std::size_t column : columns) test = make_.either(knowsLessThan(column, rt::Knowledge::Value), test);
    return test;
  }

  Node* knowsLessThan(std::size_t column, rt::Knowledge wanted) {
    read_[column] = true;
    return make_.compare(Relation::Less, make_.read(knowledge_[column]), make_.integer(std::to_underlying(wanted)));
  }

  Make make_;
  plan::Columns& read_;
  Variable* least_;
  Variable* greatest_;
  /// For each column.
  std::vector<Variable*> knowledge_;
  const Variable* row_ = nullptr;
};

/// Writes down the comparisons of a column with one value that every row must pass.
class ConditionWriter {
 public:
  explicit ConditionWriter(const Make& make) : make_(make) {}

  /// Null if there are none.
  Function* write(std::span<const plan::Map* const> filters) {
    for (const plan::Map* filter : filters) take(*filter->condition, filter->mapper->parameters.front());
    if (statements_.empty()) return nullptr;
    Function* give = make_.function("give_conditions", {});
    give->body = make_.block(std::move(statements_));
    return give;
  }

 private:
  using Test = rt::Condition::Test;

  void take(Node& condition, const Variable* row) {
    constexpr auto kTests =
        std::to_array({Test::Equal, Test::Equal, Test::Less, Test::LessEqual, Test::Greater, Test::GreaterEqual});
    const std::vector<Node*>& operands = condition.operands;
    if (isAnd(condition)) {
      take(*operands[0], row);
      take(*operands[1], row);
    } else if (const auto* comparison = condition.as<Compare>();
               comparison != nullptr && comparison->relation != Relation::NotEqual) {
      add(*operands[0], kTests.at(std::to_underlying(comparison->relation)), *operands[1], row);
      add(*operands[1], kTests.at(std::to_underlying(mirrored(comparison->relation))), *operands[0], row);
    } else if (symbolOf(condition) == "rt_str_startswith") {
      add(*operands[0], Test::StartsWith, *operands[1], row);
    }
  }

  void add(const Node& left, Test test, Node& right, const Variable* row) {
    const std::optional<std::size_t> column = columnAt(left, row);
    Node* value = right.is<Wrap>() ? right.operands.front() : &right;
    const Type type = value->type;
    if (!column || mentions(value, row) || type != types::present(left.type) || type->is(Kind::Bool) ||
        type->is(Kind::Decimal))
      return;
    const char* symbol = type->is(Kind::String) ? "rt_require_text" : "rt_require_word";
    statements_.push_back(make_.primitive(type->is(Kind::Float) ? "rt_require_float" : symbol, types::unit(),
                                          {make_.integer(static_cast<std::int64_t>(*column)),
                                           make_.integer(std::to_underlying(test)), make_.clone(value)}));
  }

  Make make_;
  std::vector<Node*> statements_;
};

bool isPure(Node* condition) {
  bool callsOut = false;
  walkThroughCalls(condition, [&](const Node& node) { callsOut = callsOut || node.is<Foreign>(); });
  return !callsOut && !hasEffects(condition);
}

/// `filters` are those that the flow's rows go straight into.
void visit(Program& program, plan::Flow& flow, std::vector<const plan::Map*> filters) {
  if (auto* scan = std::get_if<plan::Scan>(&flow.step)) {
    const auto* files = std::get_if<plan::ReadFiles>(&scan->table->step);
    if (files != nullptr && files->mayHaveBounds)
      scan->mayMatch = TestWriter(Make(program, scan->table->span), *scan).write(filters);
    if (files != nullptr && files->plugins.contains(rt::Plugin::Mongodb))
      scan->giveConditions = ConditionWriter(Make(program, scan->table->span)).write(filters);
    return;
  }
  const auto* table = std::get_if<const plan::Table*>(&flow.step);
  const auto* map = table == nullptr ? nullptr : std::get_if<plan::Map>(&(*table)->step);
  if (map != nullptr && map->condition != nullptr && isPure(map->condition)) {
    filters.push_back(map);
  } else if (table == nullptr || !std::holds_alternative<plan::Union>((*table)->step)) {
    filters.clear();
  }
  for (plan::Flow& input : flow.inputs) visit(program, input, filters);
}

}  // namespace

void boundFilters(Program& program, plan::Stage& stage) { visit(program, stage.flow, {}); }

}  // namespace millrace::optimize
