#include "compiler/cli/request.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <system_error>
#include <utility>

#include "compiler/diagnostics/diagnostics.h"
#include "compiler/diagnostics/read_script.h"
#include "runtime/abi/error.h"
#include "runtime/columns/read_options.h"

namespace millrace::cli {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::array<std::pair<std::string_view, Command>, 10> kCommands = {{{"run", Command::Run},
                                                                             {"build", Command::Build},
                                                                             {"submit", Command::Submit},
                                                                             {"check", Command::Check},
                                                                             {"explain", Command::Explain},
                                                                             {"schema", Command::Schema},
                                                                             {"test", Command::Test},
                                                                             {"fmt", Command::Format},
                                                                             {"repl", Command::Repl},
                                                                             {"lsp", Command::Lsp}}};

[[noreturn]] void refuse(const std::string& fact, const std::string& help = "`mrc --help` shows how to use it") {
  throw UsageError(fact + "\nhelp: " + help);
}

bool asksForHelp(std::string_view word) { return word == "--help" || word == "-h"; }

Command commandNamed(const std::string& word) {
  Words names;
  for (const auto& [name, command] : kCommands) {
    if (name == word) return command;
    names.emplace_back(name);
  }
  const std::string fact = "unknown command " + rt::showValue(word);
  if (word.ends_with(".mr")) refuse(fact, "to run the script: mrc run " + rt::printable(word));
  if (const auto nearest = closestName(word, names)) refuse(fact, "did you mean `mrc " + *nearest + "`?");
  refuse(fact);
}

/// Removes `option` and the word after it, which it returns.
std::optional<std::string> takeValue(Words& words, const std::string& option) {
  const auto found = std::ranges::find(words, option);
  if (found == words.end()) return std::nullopt;
  if (found + 1 == words.end() || found[1].empty()) refuse(option + " needs a value");
  std::string value = std::move(found[1]);
  words.erase(found, found + 2);
  return value;
}

Script readScript(const std::string& path) {
  auto text = readScriptText(path);
  if (!text) throw UsageError(text.error());
  return {.name = path, .text = std::move(*text), .folder = scriptFolderOf(path)};
}

fs::path outputFor(const std::optional<std::string>& named, const std::optional<fs::path>& script) {
  if (!script) {
    if (!named) refuse("a script given with -e has no name for its executable", "add `-o NAME`");
    return *named;
  }
  fs::path output = named ? fs::path(*named) : script->stem();
  if (std::error_code ignored; fs::equivalent(output, *script, ignored)) {
    refuse("the executable would overwrite the script " + rt::printable(script->string()), "name another with `-o`");
  }
  return output;
}

std::string optionValue(const rt::OptionInfo& option, const std::string& word) {
  const std::string name = "--" + std::string(option.name);
  if (option.kind == rt::OptionInfo::Kind::Flag) {
    if (word != "true" && word != "false") refuse(name + " takes true or false, not " + rt::showValue(word));
    return word == "true" ? "1" : "0";
  }
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (option.kind == rt::OptionInfo::Kind::Number && (error != std::errc() || *end != '\0'))
    refuse(name + " takes a number, not " + rt::showValue(word));
  return word == "\\t" ? "\t" : word;
}

/// The options are those of `read`, and the other words its source.
rt::Options readSchemaArguments(const Words& words) {
  const std::string usage = "mrc schema FILE... [--OPTION VALUE]..., with the options of `read`, such as --sep ';'";
  rt::Options arguments;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!word->starts_with("--")) {
      arguments["source"].push_back(*word);
      continue;
    }
    std::string name = word->substr(2);
    std::ranges::replace(name, '-', '_');
    const auto* option = std::ranges::find(rt::kReadOptions, name, &rt::OptionInfo::name);
    if (option == rt::kReadOptions.end()) refuse("unknown option " + rt::showValue(*word), usage);
    if (++word == words.end()) refuse(word[-1] + " needs a value");
    arguments[name].push_back(optionValue(*option, *word));
  }
  if (arguments["source"].empty()) refuse("no file was given", usage);
  return arguments;
}

Request readFormatArguments(Words words) {
  const std::string usage = "mrc fmt [--check] FILE or FOLDER..., or `-` for standard input";
  const bool onlyChecks = std::erase(words, "--check") != 0;
  if (words.empty()) refuse("no script was given", usage);
  for (const std::string& word : words) {
    if (word.starts_with('-') && word != "-") refuse("unknown option " + rt::showValue(word), usage);
  }
  return {.command = Command::Format, .paths = std::move(words), .onlyChecks = onlyChecks};
}

void takeSparkArguments(Words& words, Request& request) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!word->starts_with("--master=") && !word->starts_with("--conf=")) continue;
    std::string value = word->substr(word->find('=') + 1);
    word->resize(word->find('='));
    word = words.insert(word + 1, std::move(value));
  }
  const std::optional<std::string> master = takeValue(words, "--master");
  if (!master) refuse("no cluster was given", "add `--master URL`, such as spark://HOST:7077, yarn or 'local[*]'");
  request.master = *master;
  while (const std::optional<std::string> setting = takeValue(words, "--conf")) {
    if (!setting->contains('=')) refuse("--conf takes KEY=VALUE, not " + rt::showValue(*setting));
    request.settings.push_back(*setting);
  }
}

/// For a command that takes a script. `words` are what follows its `name`.
Request readScriptArguments(Command command, const std::string& name, Words words) {
  Request request = {.command = command};
  const bool isRun = request.command == Command::Run;
  const bool isBuild = request.command == Command::Build;
  request.isDebugged = isRun && !words.empty() && words.front() == "-g";
  if (request.isDebugged) words.erase(words.begin());
  for (std::size_t i = 0; isBuild && i < rt::kPluginNames.size(); ++i) {
    if (std::erase(words, "--no-" + std::string(rt::kPluginNames.at(i))) != 0)
      request.leftOutPlugins.insert(static_cast<rt::Plugin>(i));
  }
  if (request.command == Command::Explain && std::erase(words, "--llvm") > 0) request.command = Command::ExplainLlvm;
  const std::optional<std::string> output = isBuild ? takeValue(words, "-o") : std::nullopt;
  if (command == Command::Submit) takeSparkArguments(words, request);

  const std::string usage = "mrc " + name + " job.mr [--NAME VALUE]...";
  if (words.empty() || words == Words{"-e"}) refuse("no script was given", usage);
  std::optional<fs::path> path;
  if (words.front() == "-e") {
    request.script = {.name = "<script>", .text = words[1], .folder = fs::current_path()};
    words.erase(words.begin());
  } else if (words.front().starts_with('-')) {
    refuse("expected a script, found " + rt::showValue(words.front()), "the script comes first: " + usage);
  } else {
    path = words.front();
    request.script = readScript(words.front());
  }

  if (isBuild) request.output = outputFor(output, path);
  words.front() = "mrc run " + (path ? path->string() : "-e SCRIPT");
  request.jobArguments = std::move(words);
  return request;
}

Request readCommand(const std::string& name, Words words) {
  const Command command = commandNamed(name);
  // After the script of `mrc run`, every word is the job's, `--help` too.
  if (command == Command::Run ? !words.empty() && asksForHelp(words.front()) : std::ranges::any_of(words, asksForHelp))
    return {};
  switch (command) {
    case Command::Schema: return {.command = command, .read = readSchemaArguments(words)};
    case Command::Format: return readFormatArguments(std::move(words));
    case Command::Repl:
      words.insert(words.begin(), "mrc repl");
      return {.command = command, .jobArguments = std::move(words)};
    case Command::Lsp:
      // Editors add it by habit.
      std::erase(words, "--stdio");
      if (!words.empty()) refuse("unexpected argument " + rt::showValue(words.front()));
      return {.command = command};
    default: return readScriptArguments(command, name, std::move(words));
  }
}

}  // namespace

Request readRequest(std::span<const std::string> words) {
  if (words.empty()) return readCommand("repl", {});
  if (asksForHelp(words.front()) || words.front() == "help") return {};
  if (words.front() == "--version") return {.command = Command::Version};
  return readCommand(words.front(), Words(words.begin() + 1, words.end()));
}

std::string_view helpText() {
  return R"(Millrace compiles MapReduce scripts to native code.

Usage:
  mrc run job.mr [--NAME VALUE]...   Compile a script and run it
  mrc build job.mr [-o job]          Compile it to one executable that needs only glibc
  mrc submit job.mr --master URL     Run it on Apache Spark; --conf KEY=VALUE is passed on
  mrc, mrc repl                      Try things at a prompt
  mrc check job.mr                   Report its errors, and run nothing
  mrc explain [--llvm] job.mr        Show its plan, or its optimised LLVM IR
  mrc test job.mr                    Run its `test` blocks, and nothing else
  mrc fmt [--check] FILE...          Tidy the layout of scripts, or only list those that need it
  mrc lsp                            Serve an editor through the Language Server Protocol
  mrc schema FILE [--OPTION VALUE]   Print the `columns=` of a file; the options are those of `read`
  mrc --help, mrc --version

In place of job.mr, -e 'SCRIPT' gives the script itself.
`build`, `check` and `explain` take the script's parameters too, to locate the data that column types are guessed from.
`mrc run -g job.mr` lets perf and gdb see the script's names and lines, as they do in an executable.
`mrc build --library PATH` puts that library into the executable.
`mrc build --no-parquet --no-mongodb` leaves those out of one whose paths are not known yet, which makes it much smaller.
`mrc run job.mr --help` lists a script's parameters, and the options of every job.

Exit status: 0 for success, 1 for a failed job, 2 for a wrong script or command line.
)";
}

}  // namespace millrace::cli
