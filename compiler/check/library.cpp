#include "compiler/check/library.h"

#include <algorithm>
#include <utility>

#include "compiler/embedded/embedded.h"
#include "compiler/syntax/parse.h"

namespace millrace::check {
namespace {

/// The name that a line at the left margin declares, or nothing if it holds only annotations.
std::string_view declaredName(std::string_view line) {
  const std::size_t keyword = line.starts_with("let ") ? 1 : line.find("fn ");
  if (keyword == std::string_view::npos) return {};
  line.remove_prefix(keyword + 3);
  return line.substr(0, line.find_first_of("([: "));
}

}  // namespace

Library::Library(Diagnostics& diagnostics) : diagnostics_(diagnostics) {
  for (const auto& file : embedded::standardLibrary()) {
    index(files_.emplace_back(std::string(file.name), std::string(file.text)));
  }
}

// A declaration starts at the left margin, and goes on over indented lines and closing brackets.
void Library::index(const SourceFile& file) {
  const std::string_view text = file.text();
  std::optional<std::uint32_t> annotations;
  Span* open = nullptr;
  for (std::uint32_t begin = 0; begin < text.size();) {
    const auto end = static_cast<std::uint32_t>(std::min(text.find('\n', begin), text.size()));
    const std::string_view line = text.substr(begin, end - begin);
    if (line.starts_with(' ') || line.starts_with('}') || line.starts_with(')')) {
      if (open != nullptr) open->end = end;
    } else if (!line.empty() && !line.starts_with('#')) {
      annotations = annotations.value_or(begin);
      if (const std::string_view name = declaredName(line); !name.empty()) {
        open = &entries_[std::string(name)].unparsed.emplace_back(&file, *annotations, end);
        annotations.reset();
      }
    }
    begin = end + 1;
  }
}

const std::deque<ast::Script>& Library::declarations(const std::string& name) {
  static const std::deque<ast::Script> kNone;
  const auto found = entries_.find(name);
  if (found == entries_.end()) return kNone;
  for (const Span span : std::exchange(found->second.unparsed, {})) {
    found->second.parsed.push_back(parse(span, diagnostics_));
  }
  return found->second.parsed;
}

std::vector<const ast::Function*> Library::functions(const std::string& name) {
  std::vector<const ast::Function*> overloads;
  for (const ast::Script& script : declarations(name)) {
    for (const ast::Function& function : script.functions) overloads.push_back(&function);
  }
  return overloads;
}

const ast::Stmt* Library::declarationOf(const std::string& name) {
  const auto& scripts = declarations(name);
  return scripts.empty() || scripts.front().statements.empty() ? nullptr : &scripts.front().statements.front();
}

const ast::Expr* Library::constant(const std::string& name) {
  const ast::Stmt* declaration = declarationOf(name);
  return declaration == nullptr ? nullptr : std::get<ast::Let>(declaration->node).value.get();
}

std::vector<std::string> Library::names(bool withPrivate) const {
  std::vector<std::string> found;
  for (const auto& [name, entry] : entries_) {
    if (withPrivate || !name.starts_with('_')) found.push_back(name);
  }
  return found;
}

bool Library::owns(Span span) const {
  return std::ranges::any_of(files_, [&](const SourceFile& file) { return &file == span.file; });
}

}  // namespace millrace::check
