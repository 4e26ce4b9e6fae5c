// Literals, conditions, and getting at the parts of a value.

#include <algorithm>
#include <format>

#include "compiler/check/checker.h"
#include "compiler/check/decimals.h"
#include "compiler/tree/inspect.h"

namespace millrace::check {

using namespace tree;

Node* Checker::check(const ast::Expr& expr) {
  Node* checked = std::visit([&](const auto& node) { return check(node, expr.span); }, expr.node);
  if (setting_.mentions != nullptr && !frame_.site) setting_.mentions->emplace_back(expr.span, checked->type);
  return checked;
}

Node* Checker::checkValue(const ast::Expr& expr) { return requireValue(check(expr)); }

Node* Checker::requireValue(Node* node) {
  if (requireModest(node->type, node->span) != node->type) return at(node->span).error();
  if (node->type->is(Kind::Unit)) return refuse(node->span, "this gives no value");
  if (node->type->is(Kind::Table)) {
    return refuse(node->span, "a table is not a value",
                  "steps make values of it: `t |> count()`, `t |> sum(x)`, `t |> to_list(x)` or `t |> collect()`");
  }
  if (types::hasOpenColumns(node->type)) {
    return refuse(node->span, "a row with open columns cannot be used as a whole", kOpenColumnsHint);
  }
  if (node->type->is(Kind::Rows)) {
    return refuse(node->span, "a group's rows can be walked, but not stored", "to keep them, write `list(rows)`");
  }
  return node;
}

Node* Checker::checkCondition(const ast::Expr& expr) { return asCondition(checkValue(expr)); }

Node* Checker::asCondition(Node* value) {
  const Type type = value->type;
  if (!converts(type, types::optional(types::boolean()))) {
    const char* test = type->isNumeric() ? "… != 0" : "len(…) > 0";
    if (type->is(Kind::Optional)) test = "… is not null";
    return refuse(value->span, "a condition must be `bool`, but this is " + code(type),
                  "say what to test: " + code(test));
  }
  if (!type->is(Kind::Optional)) return require(value, types::boolean(), "a condition");
  return coalesce(value, at(value->span).boolean(false), value->span);
}

Node* Checker::check(const ast::Literal& literal, Span span) {
  const Make make = at(span);
  return std::visit(Overloaded{
                        [&](ast::Null) { return make.zero(types::null()); },
                        [&](bool value) { return make.boolean(value); },
                        [&](std::int64_t value) { return make.integer(value); },
                        [&](double value) { return make.real(value); },
                        [&](const std::string& value) { return make.string(value); },
                    },
                    literal.value);
}

Node* Checker::check(const ast::FormatString& format, Span span) {
  Nodes values;
  for (const ast::FormatString::Part& part : format.parts) {
    if (!part.text.empty()) values.push_back(at(span).string(part.text));
    if (!part.value) continue;
    Node* value = checkValue(*part.value);
    values.push_back(part.spec.empty() ? value : withFormat(value, part.spec));
  }
  return concatenate(values, span);
}

Node* Checker::withFormat(Node* value, const std::string& spec) {
  const Make make = at(value->span);
  Node* text = tryLibrary("_format", {value, make.string(spec)}, value->span);
  if (text == nullptr)
    return refuse(value->span, "a format applies to a number or a string, but this is " + code(value->type));
  const Type type = types::present(value->type);
  // The codes of a date say nothing of a width.
  if (!text->type->is(Kind::Optional) || (type->isTime() && spec.contains('%'))) return text;
  return coalesce(text, tryLibrary("_format_null", {make.boolean(type->isNumeric()), make.string(spec)}, value->span),
                  value->span);
}

Node* Checker::concatenate(const Nodes& values, Span span) {
  const Make make = at(span);
  Variable* text = make.variable("", types::string(), true);
  Nodes statements{make.let(text, make.string(""))};
  for (Node* value : values) {
    statements.push_back(make.statement(Intrinsic{Intrinsic::Kind::AppendText}, {make.read(text), value}));
  }
  return make.then(std::move(statements), make.read(text));
}

Node* Checker::check(const ast::Field& field, Span span) {
  // `row.x` is a column even of a table that has a column named `row`.
  const auto* name = std::get_if<ast::Name>(&field.object->node);
  const Scope* columns = name != nullptr && name->text == "row" ? scopeOfColumn("row") : nullptr;
  Node* record = columns != nullptr ? at(span).read(columns->row) : check(*field.object);
  return fieldOf(record->type->is(Kind::Record) ? record : requireValue(record), field.name, span);
}

Node* Checker::fieldOf(Node* record, const ast::Identifier& name, Span span) {
  if (record->isError()) return record;
  const Type type = types::present(record->type);
  const std::optional<std::size_t> index = type->is(Kind::Record) ? type->fieldIndex(name.text) : std::nullopt;
  if (index)
    return at(span).unlessNull({record}, [&](const Nodes& present) { return at(span).field(present[0], *index); });
  Diagnostic& error =
      report(name.span, "no field " + code(name.text) + " in " + code(type)).suggest(name.text, type->names);
  if (types::hasOpenColumns(type)) error.hint(kOpenColumnsHint);
  if (error.hints.empty() && !library_.functions(name.text).empty())
    error.hint("to call it, write " + code(name.text + "()"));
  return at(span).error();
}

Node* Checker::check(const ast::Index& index, Span span) {
  Node* object = check(*index.object);
  if (!object->type->is(Kind::Rows) && !object->type->is(Kind::Record)) object = requireValue(object);
  Nodes keys;
  for (const ast::ExprPtr& key : index.indices) keys.push_back(checkValue(*key));
  return itemOf(object, keys.size() == 1 ? keys.front() : at(span).tuple(keys), span);
}

Node* Checker::fieldByIndex(Node* object, Node* index, Span span) {
  const Make make = at(span);
  const Type type = types::present(object->type);
  const Node* known = constantOf(index);
  const auto* name = constantIn<std::string>(known);
  if (types::hasOpenColumns(type) && (name == nullptr || !type->fieldIndex(*name)))
    return checkOpenCell(object, index, span);
  if (name != nullptr) return fieldOf(object, {.text = *name, .span = index->span}, span);
  const auto size = std::ssize(type->parts);
  const auto* number = constantIn<std::int64_t>(known);
  if (number == nullptr || *number < -size || *number >= size) {
    return refuse(index->span, std::format("an index into {} must be a literal number below {}", code(type), size));
  }
  const auto field = static_cast<std::size_t>(*number < 0 ? *number + size : *number);
  return make.unlessNull({object}, [&](const Nodes& present) { return make.field(present[0], field); });
}

Node* Checker::itemOf(Node* object, Node* index, Span span) {
  const Make make = at(span);
  if (object->isError() || index->isError()) return make.error();
  const Type type = types::present(object->type);
  if (type->is(Kind::Record)) return fieldByIndex(object, index, span);
  if (type->is(Kind::String)) {
    Node* character = tryLibrary("_index", {object, index}, span);
    return character != nullptr ? character : require(index, types::integer(), "an index");
  }
  if (!type->is(Kind::List) && !type->is(Kind::Dict) && !type->is(Kind::Rows)) {
    return refuse(span, code(type) + " cannot be indexed");
  }
  const Type keyType = type->is(Kind::Dict) ? type->item() : types::integer();
  const std::vector<bool> passesNull{object->type != type,
                                     index->type->is(Kind::Optional) && !keyType->is(Kind::Optional)};
  return make.unlessNull({object, index}, passesNull, [&](const Nodes& present) {
    Node* key = require(present[1], keyType, type->is(Kind::Dict) ? "the key" : "an index");
    return key->isError() ? key : make.node(tree::Item{}, type->parts.back(), {present[0], key});
  });
}

Node* Checker::check(const ast::Slice& slice, Span span) {
  Node* object = check(*slice.object);
  Nodes values{object->type->is(Kind::Rows) ? tryLibrary("list", {object}, span) : requireValue(object)};
  for (const ast::ExprPtr* bound : {&slice.start, &slice.stop, &slice.step}) {
    const Type type = types::optional(types::integer());
    values.push_back(*bound ? checkValue(**bound) : at(span).zero(type));
    if (!converts(values.back()->type, type)) return require(values.back(), types::integer(), "a slice's bound");
  }
  // A bound that is null is not one that was left out: the null passes through, as it does in an index.
  std::vector<bool> passesNull;
  for (const Node* value : values) passesNull.push_back(value->type->is(Kind::Optional) && !value->is<Zero>());
  return at(span).unlessNull(values, passesNull, [&](const Nodes& present) {
    Node* sliced = tryLibrary("_slice", present, span);
    return sliced != nullptr ? sliced : refuse(span, code(values.front()->type) + " cannot be sliced");
  });
}

Node* Checker::check(const ast::Conditional& conditional, Span span) {
  Node* condition = checkCondition(*conditional.condition);
  Nodes branches{checkValue(*conditional.whenTrue), checkValue(*conditional.whenFalse)};
  if (unify(branches, "both branches")->is(Kind::Error)) return at(span).error();
  return at(span).choose(condition, branches[0], branches[1]);
}

Node* Checker::check(const ast::Lambda& /*lambda*/, Span span) {
  return refuse(span, "a lambda can be passed to a function, but not stored", "to name it, declare a `fn`");
}

Node* Checker::check(const ast::Nullable& /*nullable*/, Span span) {
  return refuse(span, "this is a type, not a value", "to replace a null, write `value ?? fallback`");
}

Type Checker::unify(Nodes& values, std::string_view what) {
  putBesideEachOther(program_, values);
  Type type = types::never();
  for (const Node* value : values) {
    const Type common = commonType(type, value->type);
    if (common == nullptr) {
      report(value->span, std::format("{} must be of one type, but this is {}", what, code(value->type)))
          .label(values.front()->span, "this is " + code(values.front()->type));
      return types::error();
    }
    type = common;
  }
  for (Node*& value : values) value = convert(program_, value, type, "the value");
  return type;
}

Node* Checker::quoted(Node* value) {
  const bool isText = types::present(value->type)->is(Kind::String);
  return isText ? tryLibrary("to_json", {value}, value->span) : value;
}

}  // namespace millrace::check
