// What the steps that find columns in the data have in common.

#include <algorithm>

#include "compiler/check/loops.h"
#include "compiler/check/step_checker.h"
#include "compiler/tree/inspect.h"

namespace millrace::check {

using namespace tree;
using plan::Table;

Node* StepChecker::fillValue() {
  if (given("fill_value") == nullptr) return nullptr;
  if (fill_ == nullptr) fill_ = share(checker_.checkValue(*given("fill_value")));
  return fill_->type == types::null() ? nullptr : make_.clone(fill_);
}

Type StepChecker::filledType(Type type) {
  Node* fill = fillValue();
  if (fill == nullptr) return type;
  if (type->is(Kind::Decimal) || converts(fill->type, types::optional(type))) return type;
  const Type common = commonType(type, types::present(fill->type));
  return common != nullptr ? common : checker_.require(fill, type, "`fill_value`")->type;
}

std::string StepChecker::addOpenColumns(Node* names, Type type) {
  Node* fill = fillValue();
  std::string field = std::string(types::kOpenPrefix) + std::to_string(checker_.plan_.open.size());
  checker_.plan_.open[field] = {
      .names = addGlobal(names),
      .fill = fill != nullptr ? addGlobal(checker_.require(fill, type, "`fill_value`")) : nullptr,
      .type = type};
  return field;
}

std::optional<std::vector<std::string>> StepChecker::checkKeys() {
  if (given("keys") == nullptr) return std::nullopt;
  std::vector<std::string> keys;
  for (const Node* key : checkConstants(*given("keys"), "`keys`")) {
    if (const auto* text = constantIn<std::string>(key)) {
      keys.push_back(*text);
    } else if (key->type->is(Kind::Int)) {
      keys.push_back(std::to_string(*constantIn<std::int64_t>(key)));
    } else {
      keys.emplace_back(key->span.text());
    }
  }
  return keys;
}

Node* StepChecker::parseText(Node* text, Type type) {
  return type->is(Kind::String) ? make_.wrap(text) : make_.parse(text, type);
}

Node* StepChecker::listOfStrings(const std::vector<std::string>& strings) {
  Nodes items;
  for (const std::string& each : strings) items.push_back(make_.string(each));
  return make_.node(MakeContainer{}, types::list(types::string()), std::move(items));
}

void StepChecker::requireNoClash(Type input, Type row) {
  for (const std::string& field : row->names) {
    if (!types::isOpen(field)) continue;
    std::vector<std::string> fixed = row->names;
    std::erase_if(fixed, [&](const std::string& name) {
      return types::isOpen(name) || (input->fieldIndex(field) && input->fieldIndex(name));
    });
    if (!fixed.empty())
      step_.setup.push_back(
          callLibrary("_require_no_clash", {make_.read(checker_.plan_.open.at(field).names), listOfStrings(fixed)}));
  }
}

Table* StepChecker::closeColumns(Table* input, const std::map<std::string, std::vector<std::string>>& names) {
  return addProjection(input, "", [&](Variable* row, NewRow& made) {
    for (std::size_t field = 0; field < row->type->parts.size(); ++field) {
      const auto known = names.find(row->type->names[field]);
      if (known == names.end()) {
        made.copy(make_, row, {field});
        continue;
      }
      Variable* fill = checker_.plan_.open.at(known->first).fill;
      for (const auto [number, name] : std::views::enumerate(known->second)) {
        Node* cell = callLibrary("_cell", {make_.field(make_.read(row), field), make_.integer(number)});
        made.add(name, fill == nullptr ? cell : checker_.coalesce(cell, make_.read(fill), make_.span()));
      }
    }
  });
}

Node* StepChecker::forEachCell(Variable* row, std::size_t column, bool withNulls,
                               const std::function<Node*(Node*, Node*)>& body) {
  const auto visit = [&](Node* name, Node* value) {
    return withNulls ? body(name, value) : make_.whenPresent(value, [&](Node* present) { return body(name, present); });
  };
  const std::string& field = row->type->names[column];
  Node* stored = make_.field(make_.read(row), column);
  if (!types::isOpen(field)) return visit(make_.string(field), stored);

  const plan::OpenColumns& open = checker_.plan_.open.at(field);
  Node* cells = callLibrary(withNulls || open.fill != nullptr ? "_all_cells" : "_present_cells",
                            {stored, make_.read(open.names)});
  Variable* cell = make_.variable("", cells->type->item());
  Node* value = make_.field(make_.read(cell), 1);
  if (open.fill != nullptr) value = checker_.coalesce(value, make_.read(open.fill), make_.span());
  return loopOver(make_, cells, cell, visit(make_.field(make_.read(cell), 0), value));
}

}  // namespace millrace::check
