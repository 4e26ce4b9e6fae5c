#include "compiler/cli/format_files.h"

#include <algorithm>
#include <iostream>

#include "compiler/diagnostics/read_script.h"
#include "compiler/diagnostics/terminal.h"
#include "compiler/syntax/format.h"
#include "runtime/abi/error.h"
#include "runtime/abi/exit_status.h"
#include "runtime/storage/staging.h"

namespace millrace::cli {

namespace {

constexpr int kNeedsFormatting = 1;

int formatFile(const std::string& path, bool onlyChecks) {
  const bool isStream = path == "-";
  auto text = readScriptText(isStream ? "/dev/stdin" : path);
  if (!text) {
    reportError(text.error());
    return rt::kWrongInput;
  }
  const SourceFile file(isStream ? "<script>" : path, std::move(*text));
  Diagnostics diagnostics;
  const std::optional<std::string> formatted = formatScript(file, diagnostics);
  reportErrors(diagnostics);
  if (!formatted) return rt::kWrongInput;
  if (*formatted == file.text() && (onlyChecks || !isStream)) return 0;
  if (onlyChecks) {
    std::cout << rt::printable(file.name()) << " is not formatted\n";
    return kNeedsFormatting;
  }
  rt::Staging staging;
  const auto output = staging.create(path);
  output->write(*formatted);
  output->finish();
  staging.commit();
  return 0;
}

std::vector<std::string> scriptsAt(const std::string& path) {
  namespace fs = std::filesystem;
  if (std::error_code ignored; !fs::is_directory(path, ignored)) return {path};
  std::vector<std::string> scripts;
  for (auto entry = fs::recursive_directory_iterator(path); entry != fs::end(entry); ++entry) {
    if (entry->path().filename().native().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->path().extension() == ".mr" && entry->is_regular_file()) {
      scripts.push_back(entry->path());
    }
  }
  std::ranges::sort(scripts);
  return scripts;
}

}  // namespace

int formatFiles(const Request& request) {
  int status = 0;
  for (const std::string& path : request.paths) {
    for (const std::string& script : scriptsAt(path)) status = std::max(status, formatFile(script, request.onlyChecks));
  }
  return status;
}

}  // namespace millrace::cli
