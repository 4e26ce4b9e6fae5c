#include "compiler/driver/modules.h"

#include <cstdlib>
#include <ranges>
#include <vector>

#include "compiler/diagnostics/read_script.h"
#include "compiler/syntax/parse.h"
#include "runtime/abi/error.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> foldersToSearch(const fs::path& first) {
  std::vector<fs::path> folders{first};
  const char* more = std::getenv("MR_PATH");
  for (const auto folder : std::views::split(std::string_view(more == nullptr ? "" : more), ':')) {
    if (!folder.empty()) folders.emplace_back(std::string_view(folder));
  }
  return folders;
}

/// With links followed. Empty unless it is a regular file.
fs::path fileAt(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) ? fs::canonical(path, ignored) : fs::path();
}

/// Relative, if it is in or below the current folder.
std::string nameFor(const fs::path& file) {
  std::error_code ignored;
  const fs::path relative = fs::relative(file, ignored);
  return relative.empty() || *relative.begin() == ".." ? file : relative;
}

}  // namespace

Modules::Modules(std::string name, std::string text, const fs::path& folder, Diagnostics& diagnostics)
    : diagnostics_(diagnostics), seen_{fileAt(name)} {
  add(std::move(name), std::move(text), folder);
}

void Modules::add(std::string name, std::string text, const fs::path& folder) {
  const SourceFile& file = files_.emplace_back(std::move(name), std::move(text));
  const Span whole = file.whole();
  const std::size_t errorsBefore = diagnostics_.size();
  ast::Script script = parse(whole, diagnostics_);
  if (diagnostics_.size() != errorsBefore) return;
  for (const ast::Import& declaration : script.imports) import(declaration, folder);
  modules_.push_back(
      {.span = whole, .script = std::move(script), .folder = folder, .isImported = &file != &files_.front()});
}

void Modules::import(const ast::Import& declaration, const fs::path& folder) {
  std::string searched;
  for (const fs::path& each : foldersToSearch(folder)) {
    searched += (searched.empty() ? "" : ", ") + each.string();
    const fs::path file = declaration.path.contains('\0') ? fs::path() : fileAt(each / declaration.path);
    if (file.empty()) continue;
    if (!seen_.insert(file).second) return;
    if (auto text = readScriptText(file)) {
      add(nameFor(file), std::move(*text), file.parent_path());
    } else {
      diagnostics_.error(declaration.span, text.error());
    }
    return;
  }
  Diagnostic& error =
      diagnostics_.error(declaration.span, "there is no file " + rt::showValue(declaration.path) + " to import");
  if (fs::path(declaration.path).is_relative())
    error.hint("it is not in " + searched + "; MR_PATH can list more folders");
}

}  // namespace millrace
