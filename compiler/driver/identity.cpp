#include "compiler/driver/identity.h"

#include <format>
#include <iterator>

namespace millrace {

// What the checker learns from outside the scripts, such as their folders and guessed columns, ends up as the types of
// tables and as constants. What the driver learns of paths ends up in the plan.
std::string identityOf(const std::deque<check::Module>& modules, const tree::Program& program, const plan::Plan& plan,
                       const codegen::Style& style) {
  std::string text;
  const auto add = [&](const auto&... parts) {
    const auto addOne = [&](const std::string& part) { text += std::to_string(part.size()) + ":" + part; };
    (addOne(std::format("{}", parts)), ...);
  };
  add(style.isQuick, style.hasLines, style.describesKeys, style.isPortable);
  for (const check::Module& module : modules) add(module.span.file->name(), module.span.text());
  for (const tree::Node& node : program.nodes) {
    text += static_cast<char>(node.op.index());
    text.append(reinterpret_cast<const char*>(&node.span.begin), sizeof node.span.begin);
    if (const auto* constant = node.as<tree::Constant>()) std::visit(add, constant->value);
  }
  for (const plan::Table& table : plan.tables) {
    if (const auto* read = std::get_if<plan::ReadFiles>(&table.step))
      add(types::spell(table.row), read->isGuessed, read->takesFields, read->mayHaveBounds, read->plugins.size());
  }
  for (const plan::Sink& sink : plan.sinks) {
    add(sink.id);
    for (const rt::RowForm form : sink.forms) add(std::to_underlying(form));
  }
  return text;
}

}  // namespace millrace
