// Steps that take a second table.

#include <algorithm>
#include <array>
#include <format>

#include "compiler/check/step_checker.h"

namespace millrace::check {

using namespace tree;
using plan::Table;

Table* StepChecker::addUnion(Table* first, Table* second) {
  Table* both = second == nullptr ? nullptr : addTable(plan::Union{}, first, second->row);
  if (both != nullptr) both->other = second;
  return both;
}

Table* StepChecker::unite() {
  if (!arguments_->expect({"other"}, 1)) return nullptr;
  Table* other = checkOtherTable(*given("other"));
  if (other == nullptr) return nullptr;
  const Type left = input_->row;
  if (!requireFixed(left, "a `union`") || !requireFixed(other->row, "a `union`")) return nullptr;
  std::vector<Type> parts = left->parts;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::optional<std::size_t> twin = other->row->fieldIndex(left->names[i]);
    if (twin) parts[i] = commonType(parts[i], other->row->parts[*twin]);
    if (parts[i] != nullptr) continue;
    return refuse(make_.span(),
                  std::format("the column `{}` is {} in one table and {} in the other", left->names[i],
                              code(left->parts[i]), code(other->row->parts[*twin])),
                  "convert one with `derive`");
  }
  const Type row = types::of(Kind::Record, std::move(parts), left->names);
  Table* first = convertRows(input_, row, "");
  Table* second = convertRows(other, row, "the first table");
  return addUnion(first, second);
}

std::optional<rt::JoinKind> StepChecker::checkJoinKind() {
  // In the order of rt::JoinKind.
  const std::array<std::string, 6> kinds{"inner", "left", "right", "outer", "semi", "anti"};
  const auto how = constantOption<std::string>("how", make_.string("inner"));
  if (const auto* found = std::ranges::find(kinds, how); found != kinds.end())
    return static_cast<rt::JoinKind>(found - kinds.begin());
  checker_.report(spanOf("how"), "unknown kind of join " + code(how))
      .suggest(how, kinds)
      .hint(R"(`how` is "inner", "left", "right", "outer", "semi" or "anti")");
  return std::nullopt;
}

StepChecker::JoinKeys StepChecker::checkJoinKeys(Type right) {
  const Type left = input_->row;
  ColumnList shared = columnsBut(left);
  std::erase_if(shared, [&](std::size_t column) { return !right->fieldIndex(left->names[column]); });
  if (given("on") == nullptr && given("right_on") != nullptr) refuse(spanOf("right_on"), "`right_on=` needs `on=`");
  JoinKeys keys{.left = columnsOption("on", shared)};
  if (hasFailed()) return keys;
  if (given("on") == nullptr) {
    for (const std::size_t column : shared) keys.right.push_back(*right->fieldIndex(left->names[column]));
  } else {
    keys.right = checkColumns(*given(given("right_on") != nullptr ? "right_on" : "on"), right);
  }
  if (hasFailed() || !requireKeys(left, keys.left, spanOf("on"))) return keys;
  if (keys.left.empty())
    refuse(spanOf("on"), "a join needs a key",
           "name it with `on=` and `right_on=`; to pair all rows, `derive` a constant on both sides");
  if (keys.left.size() != keys.right.size()) refuse(spanOf("right_on"), "`right_on` needs as many columns as `on`");
  for (std::size_t i = 0; i < keys.left.size() && !hasFailed(); ++i) {
    const Type one = left->parts[keys.left[i]];
    const Type other = right->parts[keys.right[i]];
    if (keys.types.emplace_back(commonType(types::present(one), types::present(other))) != nullptr) continue;
    refuse(spanOf("on"),
           std::format("cannot join `{}`, which is {}, with `{}`, which is {}", left->names[keys.left[i]], code(one),
                       right->names[keys.right[i]], code(other)),
           "convert one with `derive`, or give its type in `columns=`");
  }
  return keys;
}

Table* StepChecker::addJoinKey(Table* side, const ColumnList& columns, const std::vector<Type>& keyTypes) {
  return appendColumn(side, "(key)", [&](Variable* row) {
    return make_.wrap(make_.unlessNull(NewRow().copy(make_, row, columns).fields, [&](Nodes present) {
      for (std::size_t i = 0; i < present.size(); ++i) present[i] = checker_.require(present[i], keyTypes[i], "a key");
      return present.size() == 1 ? present.front() : make_.tuple(std::move(present));
    }));
  });
}

Table* StepChecker::join() {
  if (!arguments_->expect({"other", "on", "right_on", "how"}, 1)) return nullptr;
  Table* other = checkOtherTable(*given("other"));
  const std::optional<rt::JoinKind> kind = checkJoinKind();
  if (other == nullptr || !kind || !requireFixed(other->row, "the right side of a join")) return nullptr;
  plan::Join step{.kind = *kind};
  if (step.keepsAllRight()) requireFixed(input_->row, "a join that can lack its left side");
  const JoinKeys keys = checkJoinKeys(other->row);
  Table* left = addJoinKey(input_, keys.left, keys.types);
  Table* right = addJoinKey(other, keys.right, keys.types);
  if (hasFailed()) return nullptr;

  const auto typeOf = [&](std::size_t column) { return types::present(input_->row->parts[column]); };
  if (std::ranges::equal(keys.left, keys.types, {}, typeOf)) step.keyColumns = keys.left;
  TypeInfo row{.kind = Kind::Record};
  const auto addSide = [&](Type side, bool mayBeMissing) {
    for (const Type part : side->parts) row.parts.push_back(mayBeMissing ? types::optional(part) : part);
    row.names.append_range(side->names);
  };
  addSide(left->row, step.keepsAllRight());
  if (!step.onlyFilters()) addSide(right->row, step.keepsAllLeft());
  Table* joined = addTable(step, left, types::intern(std::move(row)));
  joined->other = right;
  return step.onlyFilters() ? dropLastColumn(joined) : nameJoinedColumns(joined, other->row, keys);
}

Table* StepChecker::nameJoinedColumns(Table* joined, Type right, const JoinKeys& keys) {
  const Type left = input_->row;
  const plan::Join& step = std::get<plan::Join>(joined->step);
  return addProjection(joined, "", [&](Variable* row, NewRow& made) {
    const auto rightField = [&](std::size_t column) {
      return make_.field(make_.read(row), left->parts.size() + 1 + column);
    };
    made.copy(make_, row, columnsBut(left));
    ColumnList merged;
    for (const auto [one, other] : std::views::zip(keys.left, keys.right)) {
      if (left->names[one] != right->names[other]) continue;
      merged.push_back(other);
      Node*& key = made.fields[one];
      if (step.kind == rt::JoinKind::Right) key = rightField(other);
      if (step.kind != rt::JoinKind::Outer) continue;
      key = checker_.require(checker_.coalesce(key, rightField(other), make_.span()),
                             commonType(left->parts[one], right->parts[other]), "the key");
    }
    for (const std::size_t column : columnsBut(right, {merged})) {
      const std::string& name = right->names[column];
      made.add(left->fieldIndex(name) ? name + "_right" : name, rightField(column));
    }
  });
}

Table* StepChecker::bloomFilter() {
  constexpr double kErrorRate = 0.01;
  if (!arguments_->expect({"on", "other", "other_on", "capacity", "error_rate"}, 2)) return nullptr;
  Table* other = checkOtherTable(*given("other"));
  if (other == nullptr) return nullptr;
  const auto keyOf = [&](const ast::Expr& written, Type row, const std::string& name) {
    return defineRowFunction(name, row, [&](Variable* each) {
      const auto* list = std::get_if<ast::List>(&written.node);
      if (list == nullptr) return checkColumnExpression(written, each);
      Nodes parts;
      for (const ast::ExprPtr& item : list->items) parts.push_back(checkColumnExpression(*item, each));
      return make_.tuple(std::move(parts));
    });
  };
  Function* test = keyOf(*given("on"), input_->row, "bloom_filter");
  Function* hashing =
      hasFailed() ? nullptr : keyOf(*given(given("other_on") != nullptr ? "other_on" : "on"), other->row, "");
  if (hasFailed()) return nullptr;
  const Type key = commonType(test->body->type, hashing->body->type);
  if (key == nullptr)
    return refuse(spanOf("on"), "cannot look for " + code(test->body->type) + " among " + code(hashing->body->type));
  const auto hashOf = [&](Node* value) { return callLibrary("_hash", {checker_.require(value, key, "the key")}); };

  hashing->body = make_.emit({hashOf(hashing->body)}, {"hash"});
  Node* hasCapacity = make_.boolean(given("capacity") != nullptr);
  Nodes sizes{hasCapacity, option("capacity", make_.integer(0)), option("error_rate", make_.real(kErrorRate))};
  Node* bits = withStoredRows(addMapper(other, hashing), [&](const plan::Sink& hashes) {
    sizes.insert(sizes.begin(), make_.integer(hashes.id));
    return make_.primitive("rt_bloom_filter", types::list(types::integer()), sizes);
  });
  if (bits == nullptr) return nullptr;
  test->result = types::boolean();
  test->body = make_.primitive("rt_bloom_contains", test->result, {make_.read(addGlobal(bits)), hashOf(test->body)});
  return addTable(plan::Sieve{test}, input_, input_->row);
}

}  // namespace millrace::check
