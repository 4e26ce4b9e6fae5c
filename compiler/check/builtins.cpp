// Functions that the library cannot write for itself: those of any number of arguments, and its primitives.

#include <algorithm>

#include "compiler/check/checker.h"
#include "compiler/check/decimals.h"
#include "compiler/check/json.h"
#include "compiler/tree/inspect.h"

namespace millrace::check {

using namespace tree;

namespace {

std::string nameIn(const ast::Annotation& annotation) {
  return std::get<std::string>(std::get<ast::Literal>(annotation.arguments.front().value->node).value);
}

}  // namespace

Node* Checker::tryBuiltin(const std::string& name, const std::vector<Argument>& arguments, Span span) {
  if (name == "print") return callPrint(arguments, span);
  Nodes values;
  for (const Argument& argument : arguments) {
    if (argument.value == nullptr || !argument.label.empty()) return nullptr;
    values.push_back(argument.value);
  }
  if ((name == "min" || name == "max") && values.size() >= 2) return callExtreme(name == "max", values, span);
  if (values.size() != 1) return nullptr;
  const Type type = types::present(values.front()->type);
  if (name == "len" && type->is(Kind::Rows)) return at(span).size(values.front());
  if (name == "len" && values.front()->is<Collect>() && type->is(Kind::List)) return tryLibrary("_count", values, span);
  if (name == "len" && values.front()->type->isTuple())
    return at(span).then(values, at(span).integer(std::ssize(type->parts)));
  // Where nothing can tell that the rest of a group's rows were looked at, a fold is better than an early end.
  if ((name == "any" || name == "all") && walksRows(values.front()) && !canFail(values.front())) {
    return tryLibrary("_" + name + "_fold", values, span);
  }
  if ((name == "first" || name == "last") && (type->is(Kind::Rows) || type->is(Kind::List))) {
    return itemOf(values.front(), at(span).integer(name == "first" ? 0 : -1), span);
  }
  return nullptr;
}

Node* Checker::callPrint(const std::vector<Argument>& arguments, Span span) {
  const Make make = at(span);
  std::map<std::string, Node*> options{{"sep", make.string(" ")}, {"end", make.string("\n")}};
  Nodes statements;
  Nodes values;
  for (const Argument& argument : arguments) {
    if (argument.value == nullptr) return refuse(argument.span, "a function cannot be printed");
    if (argument.label.empty()) {
      values.push_back(requireValue(argument.value));
    } else if (options.contains(argument.label)) {
      options[argument.label] = require(argument.value, types::string(), code(argument.label));
    } else {
      return refuse(argument.span, "`print` has no parameter " + code(argument.label), "it takes `sep=` and `end=`");
    }
  }
  Variable* separator = make.hold(options["sep"], statements);
  Nodes parts;
  for (Node* value : values) {
    if (!parts.empty()) parts.push_back(make.read(separator));
    parts.push_back(value);
  }
  parts.push_back(options["end"]);
  return make.then(std::move(statements), make.primitive("rt_print", types::unit(), {concatenate(parts, span)}));
}

Node* Checker::callExtreme(bool isGreatest, Nodes values, Span span) {
  for (Node*& value : values) value = requireValue(value);
  putBesideEachOther(program_, values);
  Node* best = values.front();
  for (Node* value : std::span(values).subspan(1)) {
    if (anyError({best, value})) return at(span).error();
    const Type type = commonType(types::present(best->type), types::present(value->type));
    if (type == nullptr)
      return refuse(span, "cannot compare " + code(best->type) + " with " + code(value->type),
                    mixedWithFloatHint(best->type, value->type));
    if (!requireOrdered(type, span)) return at(span).error();
    best = passingNull(program_, at(span).span(), Extreme{isGreatest}, type, {best, value});
  }
  return best;
}

Node* Checker::callExternal(const Match& match, Nodes values, Span span) {
  const Signature& signature = *match.signature;
  if (!library_.owns(signature.function->span)) return callForeign(signature, std::move(values), span);
  const Type result = signature.result == nullptr ? types::unit() : substitute(signature.result, match.typeArguments);
  if (const ast::Annotation* intrinsic = findAnnotation(*signature.function, "intrinsic")) {
    // To pass a null through, every argument was put in a variable; but a literal may decide the result's type.
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Node* written = match.arguments[i] == nullptr ? nullptr : match.arguments[i]->value;
      if (written != nullptr && written->is<Constant>() && written->type == values[i]->type)
        values[i] = at(span).clone(written);
    }
    return callIntrinsic(nameIn(*intrinsic), result, std::move(values), span);
  }
  const Primitive primitive{.symbol = nameIn(*findAnnotation(*signature.function, "primitive")),
                            .changesFirst = signature.changesFirst()};
  return at(span).node(primitive, result, std::move(values));
}

Node* Checker::callIntrinsic(std::string_view name, Type result, Nodes values, Span span) {
  using enum Intrinsic::Kind;
  static const std::map<std::string_view, Intrinsic::Kind> kKinds{{"size", Size},
                                                                  {"hash", Hash},
                                                                  {"dict_find", DictFind},
                                                                  {"dict_end", DictEnd},
                                                                  {"dict_is_live", DictIsLive},
                                                                  {"dict_key", DictKey},
                                                                  {"dict_value", DictValue},
                                                                  {"list_push", ListPush},
                                                                  {"list_insert", ListInsert},
                                                                  {"list_sort", ListSort},
                                                                  {"list_reserve", ListReserve},
                                                                  {"list_remove", ListRemove},
                                                                  {"dict_remove", DictRemove},
                                                                  {"set_add", SetAdd},
                                                                  {"append_text", AppendText}};
  const Make make = at(span);
  const Type first = values.front()->type;
  if (name.starts_with("decimal")) {
    const Checked call = callDecimalIntrinsic(program_, make.span(), name, values);
    return call ? *call : refuse(call.error().span, call.error().message, call.error().hint);
  }
  if (name == "null_of") return make.zero(types::optional(first));
  if (name == "any_of") return make.zero(types::present(first));
  if (name == "retype") return make.node(Copy{}, result, std::move(values));
  if (name == "parse_json" || name == "try_parse_json") {
    if (!canParseJson(values[1]->type)) return refuse(span, code(values[1]->type) + " cannot be read from JSON");
    return parseJson(program_, make.span(), values[0], values[1]->type, name == "try_parse_json");
  }
  if (name == "set_default") return make.node(ItemOrDefault{}, result, std::move(values));
  if (name == "least" || name == "greatest") {
    if (!requireOrdered(first, span)) return make.error();
    values[1] = require(values[1], types::present(first), "an item");
    return make.node(Extreme{.isGreatest = name == "greatest", .startsNull = true}, first, std::move(values));
  }
  if (name == "hash" && !requireOrdered(first, span)) return make.error();
  if (name == "list_sort" && !requireOrdered(first->item(), span)) return make.error();
  return make.node(Intrinsic{kKinds.at(name)}, result, std::move(values));
}

}  // namespace millrace::check
