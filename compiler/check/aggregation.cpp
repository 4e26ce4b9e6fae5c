#include "compiler/check/aggregation.h"

#include <algorithm>
#include <array>
#include <format>

#include "compiler/tree/inspect.h"

namespace millrace::check {

using namespace tree;
using enum Accumulator::Kind;

namespace {

/// `value`, or null where `count` is below `least`.
Node* withEnough(const Make& make, Node* count, std::int64_t least, Node* value) {
  if (value->isError()) return value;
  Node* isTooFew = make.compare(Relation::Less, make.clone(count), make.integer(least));
  return make.choose(isTooFew, make.zero(types::optional(value->type)), make.wrap(value));
}

}  // namespace

struct Aggregation::Info {
  std::string_view name;
  std::size_t argumentCount;
  Node* (Aggregation::*make)(const Nodes&);
};

Aggregation::Aggregation(Checker& checker, Variable* key, Variable* rows, std::vector<std::size_t> group, Span span)
    : checker_(checker),
      make_(checker.at(span)),
      key_(key),
      rows_(rows),
      row_(make_.variable("row", rows->type->item())),
      group_(std::move(group)) {}

template <Accumulator::Kind Which>
Node* Aggregation::extremeOfConditions(const Nodes& values) {
  const Type type = values.front()->type->is(Kind::Optional) ? types::optional(types::boolean()) : types::boolean();
  Node* condition = checker_.require(values.front(), type, "what `any` or `all` looks at");
  return condition->isError() ? condition : extreme<Which>({condition});
}

std::span<const Aggregation::Info> Aggregation::all() {
  using A = Aggregation;
  static constexpr auto kAggregates = std::to_array<Info>({
      {"count", 0, &A::count},
      {"count", 1, &A::count},
      {"sum", 1, &A::sum},
      {"mean", 1, &A::mean},
      {"min", 1, &A::extreme<Least>},
      {"max", 1, &A::extreme<Greatest>},
      {"median", 1, &A::quantile},
      {"quantile", 2, &A::quantile},
      {"std", 1, &A::deviation},
      {"variance", 1, &A::variance},
      {"nunique", 1, &A::countDistinct},
      {"first", 1, &A::extreme<First>},
      {"last", 1, &A::extreme<Last>},
      {"any", 1, &A::extremeOfConditions<Greatest>},
      {"all", 1, &A::extremeOfConditions<Least>},
      {"min_by", 2, &A::best<Relation::Less>},
      {"max_by", 2, &A::best<Relation::Greater>},
      {"to_list", 1, &A::toList},
      {"hll_count", 1, &A::estimateDistinct},
  });
  return kAggregates;
}

bool Aggregation::isAggregate(std::string_view name) { return std::ranges::contains(all(), name, &Info::name); }

const ast::Function* Aggregation::ownFunction(const std::string& name) const {
  const ast::Function* own = checker_.ownFunction(name);
  return own != nullptr && own->kind == ast::Function::Kind::Fn ? own : nullptr;
}

Node* Aggregation::tryCall(const ast::Call& call, Span span) {
  const std::string& name = call.callee.text;
  if (const ast::Function* own = ownFunction(name)) return isInside_ ? nullptr : tryOwnCall(*own, call, span);
  const auto fits = [&](const Info& info) { return info.name == name && info.argumentCount == call.arguments.size(); };
  // With other arguments, `min`, `count` and the like are the library's.
  const bool isOnlyAggregate = isAggregate(name) && checker_.library_.functions(name).empty();
  const bool hasLabel = std::ranges::any_of(
      call.arguments, [](const ast::Argument& each) { return each.form != ast::Argument::Form::Positional; });
  if ((std::ranges::none_of(all(), fits) && !isOnlyAggregate) || (isInside_ && hasLabel)) return nullptr;

  return this->call(name, call.arguments, span);
}

Node* Aggregation::call(const std::string& name, std::span<const ast::Argument> arguments, Span span) {
  const bool isNested = isInside_;
  const Temporarily inAggregate(isInside_, true);
  Nodes values;
  for (const ast::Argument& argument : arguments) {
    const std::string& label = argument.label.text;
    const bool isSecond = values.size() == 1 && label == (name == "quantile" ? "p" : "by");
    if (argument.form != ast::Argument::Form::Positional && !isSecond)
      return checker_.refuse(argument.span, code(name) + " takes its arguments by position");
    Node* value = checker_.checkValue(*argument.value);
    values.push_back(isNested ? value : checker_.asColumnExpression(value, row_));
  }
  if (!isNested) return apply(name, std::move(values), span);
  // Inside an aggregate, `max(tags)` of a list is the library's.
  if (anyError(values)) return make_.error();
  Node* ofList =
      values.size() == 1 ? checker_.tryBuiltin(name, {{.value = values.front(), .span = span}}, span) : nullptr;
  if (ofList == nullptr) ofList = checker_.tryLibrary(name, values, span);
  return ofList != nullptr ? ofList
                           : checker_.refuse(span, "an aggregate cannot be inside another",
                                             "compute it in a step of its own, and `join` that");
}

// It is an aggregate where it is given a column, and could take a list of that.
Node* Aggregation::tryOwnCall(const ast::Function& function, const ast::Call& call, Span span) {
  if (function.parameters.empty() || call.arguments.empty()) return nullptr;
  const Type wanted = checker_.signatureOf(function).parameters.front();
  if (wanted != nullptr && !wanted->is(Kind::List)) return nullptr;
  Nodes statements;
  std::vector<Argument> arguments = checker_.checkArguments(call, nullptr, statements);
  Nodes loose;
  if (arguments.front().value != nullptr) findLooseColumns(arguments.front().value, loose);
  const bool isOfGroup = std::ranges::all_of(loose, [&](const Node* column) {
    return column->is<Field>() && std::ranges::contains(group_, column->as<Field>()->index);
  });
  const auto callWith = [&](Node* first) {
    arguments.front().value = first;
    return make_.then(statements, checker_.callNamed(call.callee, arguments, span));
  };
  Node* first = arguments.front().value;
  return loose.empty() || (isOfGroup && (wanted == nullptr || types::present(first->type)->is(Kind::List)))
             ? callWith(first)
             : withList(first, callWith);
}

Node* Aggregation::apply(const std::string& name, Nodes arguments, Span span) {
  const Temporarily here(make_, checker_.at(span));
  if (anyError(arguments)) return make_.error();
  if (ownFunction(name) != nullptr) {
    return withList(arguments.front(), [&](Node* list) {
      std::vector<Argument> given{{.value = list, .span = span}};
      for (Node* more : std::span(arguments).subspan(1)) given.push_back({.value = more, .span = span});
      return checker_.callNamed({.text = name, .span = span}, given, span);
    });
  }
  for (const Info& info : all()) {
    if (info.name == name && info.argumentCount == arguments.size()) return (this->*info.make)(arguments);
  }
  const auto named = std::ranges::find(all(), name, &Info::name);
  if (named != all().end()) {
    return checker_.refuse(span, std::format("`{}` takes {} argument{}", name, named->argumentCount,
                                             named->argumentCount == 1 ? "" : "s"));
  }
  std::string known;
  for (const Info& info : all()) {
    if (info.argumentCount != 0) known += code(info.name) + ", ";
  }
  checker_.report(span, "unknown aggregate " + code(name))
      .hint("there are " + known + "and your own functions of a list");
  return make_.error();
}

void Aggregation::findLooseColumns(Node* value, Nodes& found) const {
  if (value->is<For>() && value->as<For>()->variable == row_) return;
  if (value->reads(row_) || (value->is<Field>() && value->operands.front()->reads(row_))) {
    found.push_back(value);
    return;
  }
  for (Node* operand : value->operands) findLooseColumns(operand, found);
}

Node* Aggregation::finish(Node* value) {
  Nodes loose;
  findLooseColumns(value, loose);
  for (Node* column : loose) {
    const auto inKey = column->is<Field>() ? std::ranges::find(group_, column->as<Field>()->index) : group_.end();
    if (inKey == group_.end()) {
      const std::string text(column->span.text());
      return checker_.refuse(
          column->span, code(text) + " differs from row to row of a group",
          "put it in an aggregate such as " + code("first(" + text + ")") + ", or list it in `group=`");
    }
    *column = *make_.field(make_.read(key_), static_cast<std::size_t>(inKey - group_.begin()));
  }
  return value;
}

Node* Aggregation::forEachValue(const Nodes& values, const std::function<Node*(const Nodes&)>& body) {
  Nodes present;
  const auto from = [&](const auto& rest, std::size_t i) -> Node* {
    if (i == values.size()) return body(present);
    return make_.whenPresent(values[i], [&](Node* value) {
      present.push_back(value);
      return rest(rest, i + 1);
    });
  };
  return make_.statement(For{row_}, {make_.read(rows_), from(from, 0)});
}

Node* Aggregation::collect(Kind kind, Node* value) {
  const Label label = make_.label();
  Node* loop = forEachValue({value}, [&](const Nodes& present) { return make_.statement(Yield{label}, present); });
  return make_.node(Collect{.label = label}, checker_.containerOf(kind, {types::present(value->type)}, value->span),
                    {loop});
}

bool Aggregation::mayBeEmpty(const Nodes& values) const {
  return group_.empty() ||
         std::ranges::any_of(values, [](const Node* value) { return value->type->is(Kind::Optional); });
}

Node* Aggregation::withList(Node* value, const std::function<Node*(Node*)>& use) {
  Nodes statements;
  Variable* list = make_.hold(collect(Kind::List, value), statements);
  Node* result = checker_.requireValue(use(make_.read(list)));
  if (result->isError() || !mayBeEmpty({value})) return make_.then(std::move(statements), result);
  Node* size = make_.size(make_.read(list));
  return make_.then(std::move(statements), withEnough(make_, size, 1, result));
}

Node* Aggregation::accumulate(Accumulator::Kind kind, const Nodes& values,
                              const std::function<Node*(const Nodes&)>& entry,
                              const std::function<Node*(Node*, Node*)>& use) {
  Accumulator* state = make_.accumulator({.kind = kind});
  Accumulator* counter = make_.accumulator({.kind = Count, .type = types::integer()});
  Node* update = nullptr;
  Node* increment = make_.integer(1);
  Node* loop = nullptr;
  if (kind <= Count && values.front()->type->is(Kind::Optional)) {
    // A null adds zero, which takes no branch.
    Nodes statements;
    Variable* held = make_.hold(values.front(), statements);
    Node* term = entry({make_.unwrap(make_.read(held))});
    const auto unlessNull = [&](Node* value) {
      return make_.choose(make_.isNull(make_.read(held)), make_.zero(value->type), value);
    };
    state->type = term->type;
    increment = unlessNull(increment);
    statements.push_back(update = make_.block({make_.statement(Accumulate{state}, {unlessNull(term)})}));
    loop = forEachValue({}, [&](const Nodes&) { return make_.block(statements); });
  } else {
    loop = forEachValue(values, [&](const Nodes& present) {
      Node* value = entry(present);
      state->type = value->type;
      return update = make_.block({make_.statement(Accumulate{state}, {value})});
    });
  }
  if (state->type->is(Kind::Error)) return make_.error();
  Variable* total = make_.variable("", state->type);
  Variable* seen = make_.variable("", types::integer());
  Node* result = use(make_.read(total), make_.read(seen));
  Nodes statements{make_.statement(Open{state}), loop,
                   make_.let(total, make_.node(Result{state}, state->type, {make_.zero(state->type)}))};
  if (mentions(result, seen)) {
    update->operands.push_back(make_.statement(Accumulate{counter}, {increment}));
    statements.insert(statements.begin(), make_.statement(Open{counter}));
    statements.push_back(make_.let(seen, make_.node(Result{counter}, types::integer(), {make_.integer(0)})));
  }
  return make_.then(std::move(statements), result);
}

Node* Aggregation::pick(Accumulator accumulator, const Nodes& values) {
  if (accumulator.kind != First && accumulator.kind != Last &&
      !checker_.requireOrdered(values.front()->type, values.front()->span))
    return make_.error();
  // Inside a tuple 0.0 and -0.0 tie, so it matters which came first.
  const Type compared = types::present(values.front()->type);
  if (!accumulator.dependsOnOrder() && !compared->is(Kind::Float) && compared->contains(Kind::Float)) {
    accumulator = {.kind = Best, .relation = accumulator.kind == Least ? Relation::Less : Relation::Greater};
  }
  Accumulator* state = make_.accumulator(accumulator);
  Node* loop = forEachValue(values, [&](const Nodes& present) {
    Node* entry = state->dependsOnOrder() ? make_.tuple(present) : present.front();
    state->type = entry->type;
    return make_.statement(Accumulate{state}, {entry});
  });
  Variable* picked = make_.variable("", state->resultType());
  Node* value = mayBeEmpty(values) ? make_.read(picked) : make_.unwrap(make_.read(picked));
  if (state->dependsOnOrder())
    value =
        make_.unlessNull({value}, [&](const Nodes& entry) { return make_.field(entry.front(), values.size() - 1); });
  return make_.then({make_.statement(Open{state}), loop, make_.let(picked, make_.node(Result{state}, picked->type)),
                     make_.statement(Close{state})},
                    value);
}

Node* Aggregation::requireNumber(Node* value) {
  if (value->type->is(Kind::Bool)) return make_.choose(value, make_.integer(1), make_.integer(0));
  if (value->type->isNumeric()) return value;
  return checker_.refuse(make_.span(), "this aggregate needs numbers, but is given " + code(value->type),
                         value->type->is(Kind::String) ? "convert with `int(…)` or `float(…)`" : "");
}

Node* Aggregation::asFloat(Node* value) {
  value = requireNumber(value);
  return value->type->is(Kind::Decimal) ? checker_.tryLibrary("float", {value}, make_.span())
                                        : checker_.require(value, types::real(), "a value");
}

Node* Aggregation::count(const Nodes& values) {
  if (values.empty()) return make_.size(make_.read(rows_));
  return accumulate(
      Count, {make_.wrap(values.front())}, [&](const Nodes&) { return make_.integer(1); },
      [](Node* total, Node*) { return total; });
}

Node* Aggregation::sum(const Nodes& values) {
  return accumulate(
      Sum, values, [&](const Nodes& present) { return requireNumber(present.front()); },
      [&](Node* total, Node* seen) { return mayBeEmpty(values) ? withEnough(make_, seen, 1, total) : total; });
}

// Ints are summed as decimals, so that no total is too large.
Node* Aggregation::mean(const Nodes& values) {
  const Type type = types::present(values.front()->type);
  const bool isWhole = type->is(Kind::Int) || type->is(Kind::Bool);
  const auto term = [&](const Nodes& present) {
    Node* number = requireNumber(present.front());
    return isWhole ? checker_.require(number, types::decimal(0), "a value") : number;
  };
  return accumulate(Sum, values, term, [&](Node* total, Node* seen) {
    Node* quotient = isWhole ? checker_.tryLibrary("_ratio", {total, seen}, make_.span())
                             : checker_.operate(ast::BinaryOp::Divide, total, seen, make_.span());
    return mayBeEmpty(values) ? withEnough(make_, seen, 1, quotient) : quotient;
  });
}

Node* Aggregation::variance(const Nodes& values) {
  return accumulate(
      Variance, values, [&](const Nodes& present) { return asFloat(present.front()); },
      [&](Node* result, Node* seen) { return withEnough(make_, seen, 2, result); });
}

Node* Aggregation::deviation(const Nodes& values) {
  return checker_.tryLibrary("sqrt", {variance(values)}, make_.span());
}

Node* Aggregation::quantile(const Nodes& values) {
  Node* fraction = values.size() == 1 ? make_.real(0.5) : checker_.require(values[1], types::real(), "`p`");
  Node* numbers = make_.unlessNull({values.front()}, [&](const Nodes& present) {
    return present.front()->type->is(Kind::Int) ? present.front() : asFloat(present.front());
  });
  if (numbers->isError()) return numbers;
  Node* result = checker_.tryLibrary("_quantile", {collect(Kind::List, numbers), fraction}, make_.span());
  return mayBeEmpty({values.front()}) || result->isError() ? result : make_.unwrap(result);
}

Node* Aggregation::countDistinct(const Nodes& values) {
  Node* different = collect(Kind::Set, values.front());
  return different->isError() ? different : make_.size(different);
}

Node* Aggregation::estimateDistinct(const Nodes& values) {
  return accumulate(
      Sketch, values, [&](const Nodes& present) { return checker_.tryLibrary("_hash", present, make_.span()); },
      [](Node* estimate, Node*) { return estimate; });
}

}  // namespace millrace::check
