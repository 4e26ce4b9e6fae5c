#include "compiler/assist/completion.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "compiler/driver/compilation.h"
#include "compiler/syntax/unfinished.h"
#include "runtime/abi/error.h"

namespace millrace::assist {

namespace {

namespace fs = std::filesystem;

constexpr std::array kKeywords{"and",    "assert", "break", "combiner", "continue", "else",   "emit",
                               "extern", "false",  "fn",    "for",      "if",       "import", "let",
                               "mapper", "not",    "null",  "param",    "reducer",  "return", "test",
                               "true",   "type",   "var",   "while"};

class Completer {
 public:
  Completer(const std::string& text, std::size_t cursor, const fs::path& scriptDir, Session* session)
      : scriptDir_(scriptDir), session_(session) {
    std::size_t start = cursor;
    while (start != 0 && isInName(text[start - 1])) --start;
    typed_ = text.substr(start, cursor - start);
    if (start != 0 && text[start - 1] == '`') --start;
    before_ = text.substr(0, start);
    after_.assign(std::find_if_not(text.begin() + static_cast<std::ptrdiff_t>(cursor), text.end(), isInName),
                  text.end());
    found_.start = start;
  }

  Completion run() && {
    const std::string_view lead = std::string_view(before_).substr(0, before_.find_last_not_of(" \t\r\n") + 1);
    const bool isStep = lead.ends_with("|>");
    const bool isMember = lead.ends_with('.');
    const bool hasNames = !isStep && add(ask(""), Choice::Kind::Name);
    if (lead.ends_with('(') || lead.ends_with(',')) add(ask("=0"), Choice::Kind::Option);
    // There are hundreds of functions, which would bury the rest.
    const bool isCrowded = hasNames && (typed_.empty() || isMember) && !found_.choices.empty();
    if (!isCrowded) add(ask(after_.starts_with('(') ? "" : "()"), Choice::Kind::Function);
    if (!isCrowded && !isStep && !isMember) add({std::from_range, kKeywords}, Choice::Kind::Keyword);
    return std::move(found_);
  }

 private:
  /// Has the checker meet an unknown name here, and gives those that it would have known.
  [[nodiscard]] std::set<std::string> ask(const std::string& suffix) const {
    const std::string head = before_ + std::string(kCursorMark) + suffix;
    const std::string whole = head + after_;
    const std::string closed = head + endingOf(head).closers;
    // What is being typed seldom parses as it is.
    for (const std::string& text :
         {whole + "\n" + endingOf(whole).closers, head + " {}" + after_, closed, closed + " {}"}) {
      const Compilation compilation("", text, scriptDir_, {}, {.session = session_, .isForEditor = true});
      std::set<std::string> names;
      for (const Diagnostic& error : compilation.diagnostics().all()) names.insert_range(error.choices);
      if (!compilation.modules().empty()) return names;
    }
    return {};
  }

  bool add(const std::set<std::string>& names, Choice::Kind kind) {
    for (const std::string& name : names) {
      if (!name.starts_with(typed_) || name != rt::printable(name) || name.contains('`')) continue;
      const bool isPlain =
          std::ranges::all_of(name, isInName) && std::isdigit(static_cast<unsigned char>(name[0])) == 0;
      const std::string text = (isPlain ? name : "`" + name + "`") + (kind == Choice::Kind::Option ? "=" : "");
      if (!std::ranges::contains(found_.choices, text, &Choice::text)) found_.choices.emplace_back(text, kind);
    }
    return !names.empty();
  }

  const fs::path& scriptDir_;
  Session* session_;
  std::string before_;
  std::string typed_;
  std::string after_;
  Completion found_;
};

}  // namespace

bool isInName(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  return code >= 0x80 || std::isalnum(code) != 0 || byte == '_';
}

Completion complete(const std::string& text, std::size_t cursor, const fs::path& scriptDir, Session* session) {
  const std::string_view before = std::string_view(text).substr(0, cursor);
  if (const std::size_t start = endingOf(before).stringStart; start != std::string_view::npos)
    return completePath(before, start);
  return Completer(text, cursor, scriptDir, session).run();
}

Completion completePath(std::string_view text, std::size_t start) {
  const std::string_view folder = text.substr(start, text.substr(start).rfind('/') + 1);
  Completion found{.start = start + folder.size()};
  const std::string_view typed = text.substr(found.start);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    const std::string name = entry.path().filename();
    // Any other name would not stay text, in a string or on the terminal.
    const bool isPlain = name == rt::printable(name) && name.find_first_of("\"'\\") == std::string::npos;
    if (name.starts_with(typed) && isPlain && (!typed.empty() || !name.starts_with('.')))
      found.choices.emplace_back(name + (entry.is_directory(ignored) ? "/" : ""), Choice::Kind::Path);
  }
  std::ranges::sort(found.choices, {}, &Choice::text);
  return found;
}

}  // namespace millrace::assist
