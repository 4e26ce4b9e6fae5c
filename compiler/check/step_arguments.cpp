#include "compiler/check/step_arguments.h"

#include <algorithm>
#include <format>

namespace millrace::check {

bool StepArguments::expect(const std::vector<std::string>& parameters, std::size_t required) {
  using enum ast::Argument::Form;
  const std::string& step = call_.callee.text;
  const std::size_t errorsBefore = diagnostics_.size();
  std::string usage;
  for (const std::string& parameter : parameters)
    usage += std::format("{}`{}`", usage.empty() ? "it takes " : ", ", parameter);

  std::size_t next = 0;
  for (const ast::Argument& argument : arguments_) {
    const std::string& label = argument.label.text;
    if (argument.form == Typed || argument.form == Spread) {
      diagnostics_.error(argument.span, std::format("`{}` takes its arguments by position or as `name=value`", step))
          .hint(usage);
    } else if (argument.form == Positional && next == parameters.size()) {
      diagnostics_.error(argument.span, std::format("too many arguments for `{}`", step)).hint(usage);
    } else if (argument.form == Named && !std::ranges::contains(parameters, label)) {
      diagnostics_.error(argument.label.span, std::format("`{}` has no option `{}`", step, label))
          .suggest(label, parameters)
          .hint(step == "filter" ? "to compare, write `==`" : usage);
    } else if (const auto [place, isNew] =
                   given_.emplace(argument.form == Named ? label : parameters[next++], argument.value.get());
               !isNew) {
      diagnostics_.error(argument.span, std::format("`{}` is given twice", place->first));
    }
  }
  for (const std::string& parameter : std::span(parameters).first(required)) {
    if (diagnostics_.size() != errorsBefore || given_.contains(parameter)) continue;
    diagnostics_.error(span_, std::format("`{}` needs its argument `{}`", step, parameter));
  }
  return diagnostics_.size() == errorsBefore;
}

const ast::Expr* StepArguments::operator[](std::string_view parameter) const {
  const auto found = given_.find(parameter);
  return found == given_.end() ? nullptr : found->second;
}

}  // namespace millrace::check
