// A script's `extern fn`s. Each is found in its library as the job starts, and is then called through its address.

#include <algorithm>
#include <filesystem>

#include "compiler/check/checker.h"

namespace millrace::check {

using namespace tree;

namespace {

bool isCInt(const ast::ExprPtr& type) {
  const auto* name = type ? std::get_if<ast::Name>(&type->node) : nullptr;
  return name != nullptr && name->text == "c_int";
}

/// Empty unless its one argument is a string literal that could be a path.
std::string libraryIn(const ast::Annotation& annotation) {
  if (annotation.arguments.size() != 1 || annotation.arguments.front().form != ast::Argument::Form::Positional)
    return "";
  const auto* literal = std::get_if<ast::Literal>(&annotation.arguments.front().value->node);
  const auto* text = literal == nullptr ? nullptr : std::get_if<std::string>(&literal->value);
  return text == nullptr || text->contains('\0') ? "" : *text;
}

}  // namespace

Type Checker::resolveForeignType(const ast::ExprPtr& written, Span otherwise) {
  constexpr const char* kChoices = "`int`, `c_int`, `float`, `bool`, `string` and `string?` cross to and from C";
  if (!written) return refuse(otherwise, "a parameter of an `extern fn` needs a type", kChoices)->type;
  const Type type = isCInt(written) ? types::integer() : resolveType(*written);
  if (type->isNumber() || type->is(Kind::Bool) || type->is(Kind::Error) || types::present(type)->is(Kind::String))
    return type;
  return refuse(written->span, "an `extern fn` cannot take or return " + code(type), kChoices)->type;
}

void Checker::declareForeign(const ast::Function& function) {
  if (!function.typeParameters.empty())
    report(function.typeParameters.front().span, "an `extern fn` cannot be generic");
  Signature signature{.function = &function, .passesNull = false};
  for (const ast::Parameter& parameter : function.parameters) {
    if (parameter.isMutable) report(parameter.name.span, "an `extern fn` cannot change its arguments");
    signature.parameters.push_back(resolveForeignType(parameter.type, parameter.name.span));
  }
  signature.result = function.result ? resolveForeignType(function.result, function.name.span) : types::unit();
  signatures_.emplace(&function, std::move(signature));
  if (const ast::Annotation* library = findAnnotation(function, "library");
      library != nullptr && libraryIn(*library).empty()) {
    report(library->span, "`@library` takes the name of one file").hint(R"(write it like `@library("libm.so.6")`)");
  }
}

Variable* Checker::addressOfForeign(const ast::Function& function) {
  const Make make(program_, function.name.span);
  if (isCheckingUnused_) return make.variable("", types::integer());
  Variable*& address = foreignAddresses_[&function];
  if (address != nullptr) return address;

  const ast::Annotation* annotation = findAnnotation(function, "library");
  std::string library = annotation == nullptr ? "" : libraryIn(*annotation);
  const std::filesystem::path beside = (folderOf(function.span) / std::filesystem::path(library)).lexically_normal();
  std::error_code ignored;
  const bool isBeside = std::filesystem::is_regular_file(beside, ignored);
  // A bare name that is not beside the script is left to the system's search.
  if (isBeside || library.contains('/')) library = beside;
  if (isBeside && !std::ranges::contains(program_.libraryFiles, library)) program_.libraryFiles.push_back(library);

  address = make.variable(function.name.text, types::integer(), false, Storage::Global);
  prologue_.push_back(make.let(address, make.primitive("rt_find_function", types::integer(),
                                                       {make.string(function.name.text), make.string(library)})));
  return address;
}

Node* Checker::callForeign(const Signature& signature, Nodes values, Span span) {
  const ast::Function& function = *signature.function;
  Foreign call{
      .name = function.name.text, .address = addressOfForeign(function), .returnsCInt = isCInt(function.result)};
  for (const ast::Parameter& parameter : function.parameters) {
    call.parameters.push_back({.name = parameter.name.text, .isCInt = isCInt(parameter.type)});
  }
  return at(span).node(std::move(call), signature.result, std::move(values));
}

}  // namespace millrace::check
