#include "compiler/repl/repl.h"

#include <unistd.h>

#include <array>
#include <chrono>
#include <format>
#include <iomanip>
#include <iostream>
#include <ranges>
#include <sstream>

#include "compiler/assist/help.h"
#include "compiler/diagnostics/read_script.h"
#include "compiler/diagnostics/terminal.h"
#include "compiler/driver/compilation.h"
#include "compiler/driver/session.h"
#include "compiler/repl/line_editor.h"
#include "runtime/abi/error.h"
#include "runtime/abi/exit_status.h"
#include "runtime/exec/console.h"
#include "runtime/exec/interruption.h"
#include "runtime/watch/quantities.h"

namespace millrace::repl {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view kHelp = R"(Type any part of a script. A value is printed, and a table shows its first rows.

  :type CODE                     The type of an expression or a table
  :explain CODE                  How it would run
  :time CODE                     Runs it, and says how long that took
  :load FILE [--NAME VALUE]...   Runs a script, and keeps what it declares
  :help NAME                     What a function or a step does
  :quit, Ctrl-D                  Leaves

Tab completes, Alt-Enter adds a line, and Ctrl-R searches the history. Ctrl-C stops an entry.
An entry that fails or is stopped changes no variable and no file.
)";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

int refuse(const std::string& message) {
  reportError(message);
  return rt::kWrongInput;
}

int print(std::string_view text) {
  for (const auto line : std::views::split(text.substr(0, text.size() - 1), '\n'))
    std::cout << rt::printable(rt::withoutPasswords({line.begin(), line.end()})) << '\n';
  std::cout.flush();
  return 0;
}

class Repl {
 public:
  explicit Repl(std::vector<std::string> jobWords) : jobWords_(std::move(jobWords)) {}

  /// Gives its status, as a job would.
  int take(const std::string& entry) {
    ++entryCount_;
    rt::clearInterruption();
    try {
      const std::string_view text = trimmed(entry);
      if (text.starts_with(':')) return obey(text);
      return text.empty() ? 0 : evaluate(entry);
    } catch (const rt::Interrupted&) {
      rt::printToStandardError("\ninterrupted; no variable or file has changed\n");
    } catch (const rt::OutputClosed&) {
      isDone_ = true;
      return 0;
    } catch (const std::exception& error) {
      reportError(error);
    }
    return rt::kFailedJob;
  }

  [[nodiscard]] bool isDone() const { return isDone_; }

  assist::Completion complete(const std::string& text, std::size_t cursor) {
    const std::size_t space = text.starts_with(':') ? text.find(' ') : 0;
    if (text.starts_with(':') && cursor <= space) {
      assist::Completion found;
      for (const auto& [name, command] : commands()) {
        if (name.starts_with(text.substr(0, cursor)))
          found.choices.emplace_back(std::string(name) + " ", assist::Choice::Kind::Keyword);
      }
      return found;
    }
    if (text.starts_with(":load "))
      return assist::completePath(text.substr(0, cursor), text.rfind(' ', cursor - 1) + 1);
    return assist::complete(std::string(space, ' ') + text.substr(space), cursor, folder_, &session_);
  }

 private:
  using Command = int (Repl::*)(const std::string&);

  static constexpr auto commands() -> std::array<std::pair<std::string_view, Command>, 6> {
    return {{{":explain", &Repl::explain},
             {":help", &Repl::help},
             {":load", &Repl::load},
             {":quit", &Repl::quit},
             {":time", &Repl::time},
             {":type", &Repl::type}}};
  }

  int obey(std::string_view text) {
    const std::string_view name = text.substr(0, text.find_first_of(" \t\n"));
    const std::string rest(trimmed(text.substr(name.size())));
    for (const auto& [known, command] : commands()) {
      if (name != known && (name != ":q" || known != ":quit")) continue;
      const bool standsAlone = known == ":help" || known == ":quit";
      if (!standsAlone && rest.empty())
        return refuse(std::format("`{}` needs something to work on\nhelp: `:help` shows how", known));
      return (this->*command)(rest);
    }
    return refuse("unknown command " + rt::showValue(name) + "\nhelp: `:help` lists the commands");
  }

  /// Compiles an entry, and gives it to `use` if it has no errors.
  int withEntry(const std::string& code, const std::function<int(Compilation&)>& use) {
    Compilation entry(std::format("<entry {}>", entryCount_), code, folder_,
                      {.words = jobWords_, .requiresParams = true}, {.session = &session_, .echoes = true});
    return entry.orReport(use);
  }

  int evaluate(const std::string& code) { return withEntry(code, &Compilation::run); }

  int explain(const std::string& code) {
    return withEntry(code, [](const Compilation& entry) { return print(entry.explain()); });
  }

  int type(const std::string& code) {
    return withEntry(code, [](const Compilation& entry) -> int {
      const std::vector<ast::Stmt>& statements = entry.modules().back().script.statements;
      const auto* last = statements.empty() ? nullptr : std::get_if<ast::Evaluate>(&statements.back().node);
      if (last == nullptr) return refuse("`:type` takes an expression");
      const auto latestFirst = std::views::reverse(entry.mentions());
      return print(types::spell(std::ranges::find(latestFirst, last->value->span, &check::Mention::span)->type) + "\n");
    });
  }

  int time(const std::string& code) {
    const auto start = std::chrono::steady_clock::now();
    const int status = evaluate(code);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    rt::printToStandardError("took " + rt::spellSeconds(taken.count()) + "\n");
    return status;
  }

  int load(const std::string& line) {
    std::istringstream stream(line);
    std::string path;
    stream >> std::quoted(path);
    std::vector<std::string> words = jobWords_;
    words.front() = ":load " + path;
    for (std::string word; stream >> std::quoted(word);) words.push_back(word);
    auto text = readScriptText(path);
    if (!text) return refuse(text.error());
    Compilation script(path, std::move(*text), scriptFolderOf(path), {.words = words, .requiresParams = true},
                       {.session = &session_});
    return script.orReport(&Compilation::run);
  }

  int help(const std::string& name) {
    if (name.empty()) return print(kHelp);
    const auto own = session_.declared.functions.find(name);
    const std::vector<assist::HelpTopic> topics = own != session_.declared.functions.end()
                                                      ? std::vector{assist::helpFor(*own->second)}
                                                      : assist::helpForBuiltIn(name);
    if (topics.empty()) {
      const std::optional<std::string> nearest = closestName(name, session_.library.names(/*withPrivate=*/false));
      return refuse("there is no function or step " + rt::showValue(name) +
                    (nearest ? "\nhelp: did you mean `" + *nearest + "`?" : ""));
    }
    std::string text;
    for (const auto& [usage, meaning] : topics) {
      text += (text.empty() ? "" : "\n") + usage + "\n";
      for (const auto line : std::views::split(trimmed(meaning), '\n'))
        text.append(line.empty() ? "" : "    ").append_range(line) += '\n';
    }
    return print(text);
  }

  int quit(const std::string& /*nothing*/) {
    isDone_ = true;
    return 0;
  }

  std::vector<std::string> jobWords_;
  fs::path folder_ = fs::current_path();
  Session session_;
  int entryCount_ = 0;
  bool isDone_ = false;
};

int converse(Repl& repl, TypedInput& input) {
  rt::surviveCtrlC();
  LineEditor editor(input, std::bind_front(&Repl::complete, &repl));
  print("Millrace " MILLRACE_VERSION ". Type :help for help, and Ctrl-D to leave.\n");
  while (!repl.isDone()) {
    const std::optional<std::string> entry = editor.nextEntry();
    if (!entry) return print(" \n");
    repl.take(*entry);
  }
  return 0;
}

}  // namespace

int run(const std::vector<std::string>& jobWords) {
  if (const Compilation nothing("", "", "", {.words = jobWords}); !nothing.ok()) return nothing.exitStatus();
  TypedInput input;
  Repl repl(jobWords);
  if (isatty(input.descriptor()) != 0 && isatty(STDOUT_FILENO) != 0) return converse(repl, input);
  int status = 0;
  while (const std::optional<std::string> entry = repl.isDone() ? std::nullopt : input.nextEntry())
    status = std::max(status, repl.take(*entry));
  return status;
}

}  // namespace millrace::repl
