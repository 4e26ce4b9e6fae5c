#include "compiler/assist/help.h"

#include <ranges>

#include "compiler/check/library.h"
#include "compiler/embedded/embedded.h"

namespace millrace::assist {

namespace {

std::string commentAbove(Span declaration) {
  const SourceFile& file = *declaration.file;
  std::string text;
  for (std::uint32_t number = file.positionOf(declaration.begin).line - 1;
       number != 0 && file.line(number).starts_with('#'); --number) {
    const std::string_view line = file.line(number);
    text.insert(0, std::string(line.substr(line.starts_with("# ") ? 2 : 1)) + "\n");
  }
  return text;
}

/// A page says what a name does in a section whose text starts with a call of it, or in a table's row that has one in
/// its first cell.
void addFromPage(std::string_view page, const std::string& name, std::vector<HelpTopic>& topics) {
  const std::string call = "`" + name + "(";
  if (const std::size_t start = page.find("\n\n" + call);
      start != std::string_view::npos && page.substr(page.rfind('\n', start - 1) + 1).starts_with('#')) {
    const std::string_view section = page.substr(start + 2, page.find("\n\n#", start) - start - 1);
    topics.emplace_back(std::string(section.substr(1, section.find('`', 1) - 1)), std::string(section));
  }
  for (const auto piece : std::views::split(page, '\n')) {
    const std::string_view line(piece);
    const std::size_t bar = line.find(" |", 1);
    if (!line.starts_with("| `") || bar == std::string_view::npos || !line.substr(0, bar).contains(call)) continue;
    std::string usage(line.substr(2, bar - 2));
    std::erase(usage, '`');
    const std::string_view rest = line.substr(bar + 2);
    topics.emplace_back(usage, rest.size() > 3 ? std::string(rest.substr(1, rest.size() - 3)) + "\n" : "");
  }
}

}  // namespace

HelpTopic helpFor(const ast::Function& function) {
  const std::string_view text = function.span.file->shownText();
  const bool hasBody = function.kind != ast::Function::Kind::Extern;
  const std::string_view usage(text.begin() + function.name.span.begin,
                               text.begin() + (hasBody ? function.body.span.begin : function.span.end));
  return {.usage = std::string(usage.substr(0, usage.find_last_not_of(' ') + 1)), .text = commentAbove(function.span)};
}

std::vector<HelpTopic> helpForBuiltIn(const std::string& name) {
  std::vector<HelpTopic> topics;
  if (name.starts_with('_')) return topics;
  Diagnostics none;
  check::Library library(none);
  for (const ast::Function* overload : library.functions(name)) topics.push_back(helpFor(*overload));
  if (const ast::Stmt* constant = library.declarationOf(name)) topics.emplace_back(name, commentAbove(constant->span));
  for (const embedded::File& page : embedded::manual()) addFromPage(page.text, name, topics);
  return topics;
}

}  // namespace millrace::assist
