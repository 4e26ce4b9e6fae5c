// A script's parameters.

#include <algorithm>
#include <ranges>

#include "compiler/check/checker.h"
#include "runtime/abi/job_options.h"

namespace millrace::check {

using namespace tree;

namespace {

Node* readParam(const Make& make, std::int64_t number, Type type) {
  if (type->is(Kind::Decimal)) {
    return make.primitive("rt_str_to_decimal", type,
                          {readParam(make, number, types::string()), make.integer(type->scale)});
  }
  return make.primitive("rt_param_" + (type->isWord() ? "int" : types::spell(type)), type, {make.integer(number)});
}

}  // namespace

void Checker::check(const ast::Param& param, Span span, Nodes& out) {
  const Make make = at(span);
  const ast::Identifier& name = param.name;
  Node* fallback = param.defaultValue ? checkValue(*param.defaultValue) : nullptr;
  Type type = fallback != nullptr ? fallback->type : types::string();
  if (param.type) type = resolveType(*param.type);
  const Type given = types::present(type);
  if (const std::string_view owner = rt::ownerOfOption(name.text, setting_.isSubmitted); !owner.empty()) {
    report(name.span, std::string(owner) + " already has the option " + code("--" + name.text))
        .hint("give the parameter another name");
  }
  if (!given->isScalar() && !given->is(Kind::String) && !given->is(Kind::Error)) {
    type = refuse(span,
                  "a parameter is a `string`, `int`, `float`, `decimal`, `bool`, `date` or `timestamp`, but this is " +
                      code(type))
               ->type;
  }
  if (setting_.test == nullptr) {
    program_.params.push_back({.name = name.text, .help = param.help, .type = given});
    if (fallback != nullptr) program_.params.back().defaultText = param.defaultValue->span.text();
  } else if (fallback == nullptr) {
    fallback = make.primitive("rt_fail", types::never(),
                              {make.string("the test needs a value for " + code("--" + name.text))});
  }
  const auto latestFirst = std::views::reverse(program_.params);
  const std::int64_t number = latestFirst.end() - std::ranges::find(latestFirst, name.text, &Param::name) - 1;
  Node* value = require(readParam(make, number, given), type, "");
  if (fallback != nullptr) {
    Node* isGiven = make.primitive("rt_param_is_given", types::boolean(), {make.integer(number)});
    value = make.choose(isGiven, value, require(fallback, type, code(name.text)));
  }
  out.push_back(make.let(declareVariable(name, type), value));
}

}  // namespace millrace::check
