#include "runtime/exec/command_line.h"

#include <simdutf.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <iostream>
#include <span>
#include <string_view>
#include <utility>

#include "runtime/abi/error.h"
#include "runtime/abi/exit_status.h"
#include "runtime/memory/block.h"
#include "runtime/time/time_text.h"
#include "runtime/values/decimal_text.h"

namespace millrace::rt {
namespace {

constexpr int kMaxThreads = 1024;

[[noreturn]] void refuse(const std::string& option, const std::string& wanted, std::string_view text) {
  throw CLI::ValidationError(option + " takes " + wanted + ", not " + showValue(text));
}

/// Decimal only: CLI11 would read 010 as octal.
template <typename Number>
std::optional<Number> parseNumber(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

/// By one of the parsers that read files, which look past the end of their text.
std::optional<std::int64_t> parseTime(bool (*parse)(Str, std::int64_t&), const std::string& text) {
  std::int64_t value = 0;
  if (!parse(PaddedText(text).str(), value)) return std::nullopt;
  return value;
}

ParamValue parseValue(const Param& param, const std::string& option, const std::string& text) {
  switch (param.kind) {
    case ParamKind::String:
      if (simdutf::validate_utf8(text.data(), text.size())) return text;
      refuse(option, "UTF-8 text", text);
    case ParamKind::Int:
      if (const auto number = parseNumber<std::int64_t>(text)) return *number;
      refuse(option, "a whole number that fits 64 bits", text);
    case ParamKind::Float:
      if (const auto number = parseNumber<double>(text)) return *number;
      refuse(option, "a number that fits a float", text);
    case ParamKind::Bool:
      if (text == "true" || text == "false") return text == "true";
      refuse(option, "true or false", text);
    case ParamKind::Decimal:
      if (parseDecimal(text, param.scale, ExtraPlaces::Refuse)) return text;
      refuse(option, "a number of at most " + std::to_string(param.scale) + " places and 38 digits", text);
    case ParamKind::Date:
      if (const auto days = parseTime(rt_parse_date, text)) return *days;
      refuse(option, "a date such as 2012-08-23", text);
    case ParamKind::Timestamp:
      if (const auto micros = parseTime(rt_parse_timestamp, text)) return *micros;
      refuse(option, "a timestamp such as 2012-08-23T01:02:03Z", text);
  }
  std::unreachable();
}

const char* placeholder(ParamKind kind) {
  switch (kind) {
    case ParamKind::String: return "TEXT";
    case ParamKind::Int: return "INT";
    case ParamKind::Float: return "FLOAT";
    case ParamKind::Bool: return "[true|false]";
    case ParamKind::Decimal: return "DECIMAL";
    case ParamKind::Date: return "DATE";
    case ParamKind::Timestamp: return "TIMESTAMP";
  }
  std::unreachable();
}

/// `--name`, with a dash for each of `separators`.
std::string optionFor(std::string name, std::string_view separators) {
  std::ranges::replace_if(name, [&](char c) { return separators.contains(c); }, '-');
  return "--" + name;
}

std::string describe(const Param& param) {
  const std::string help = param.help == nullptr ? "" : param.help;
  const std::string note = param.defaultText == nullptr ? "required" : std::string("default: ") + param.defaultText;
  return help + (help.empty() ? "(" : " (") + note + ")";
}

void addParam(CLI::App& app, const Param& param, std::optional<ParamValue>& value) {
  // A name in backticks may hold characters that an option cannot.
  const std::string name = optionFor(param.name, " ,=:{");
  const std::string dashed = optionFor(name.substr(2), "_");
  const bool hasAlias = dashed != name && !dashed.starts_with("---");
  const auto store = [&value, &param, name](const CLI::results_t& texts) {
    value = parseValue(param, name, texts.front());
    return true;
  };
  CLI::Option* option = app.add_option(hasAlias ? name + "," + dashed : name, store, describe(param));
  option->group("Parameters")->option_text(placeholder(param.kind))->required(param.defaultText == nullptr);
  if (param.kind == ParamKind::Bool) option->expected(0, 1)->default_str("true");
}

/// Such as `512M`, `1.5G` or `2GiB`, all in powers of 1024.
std::size_t parseMemory(std::string_view text) {
  constexpr std::string_view kUnits = "KMGTkmgt";
  constexpr double kLeast = 32 << 20;
  constexpr double kMost = 1e18;
  const std::size_t end = std::min(text.find_first_of(kUnits), text.size());
  const std::string_view rest = text.substr(std::min(end + 1, text.size()));
  const int power = end == text.size() ? 0 : static_cast<int>(kUnits.find(text[end]) % 4) + 1;
  const double bytes = std::ldexp(parseNumber<double>(text.substr(0, end)).value_or(0), 10 * power);
  if (bytes >= kLeast && (rest.empty() || rest == "B" || rest == "b" || rest == "iB"))
    return static_cast<std::size_t>(std::min(bytes, kMost));
  refuse("--memory", "a size of at least 32M, such as 512M or 2G", text);
}

void addJobOptions(CLI::App& app, JobOptions& options) {
  app.option_defaults()->group("Options");
  const auto storeThreads = [&options](const CLI::results_t& texts) {
    options.threads = parseNumber<int>(texts.front());
    if (options.threads >= 1 && options.threads <= kMaxThreads) return true;
    refuse("--threads", "a number from 1 to " + std::to_string(kMaxThreads), texts.front());
  };
  app.add_option("--threads", storeThreads, "Threads to work on (default: one for each core)")->option_text("N");
  const auto storeMemory = [&options](const CLI::results_t& texts) {
    options.memory = parseMemory(texts.front());
    return true;
  };
  app.add_option("--memory", storeMemory,
                 "Memory to use before spilling to disk (default and most: 80% of what there is)")
      ->option_text("SIZE");
  app.add_option("--temp-dir,--temp_dir", options.tempDir, "Where temporary files go")->option_text("FOLDER");
  app.add_option("--library", options.libraries, "A shared library with the script's `extern fn`s; may be repeated")
      ->option_text("PATH")
      ->allow_extra_args(false);
  app.add_flag("--quiet", options.quiet, "Leave out notes and the progress bar; errors and prints stay");
  app.add_flag("--stats", options.stats, "Show each stage's rows, bytes, time, memory and heaviest keys");
  app.add_option("--report", options.report, "Write the same as a web page")->option_text("FILE");
  app.set_help_flag("-h,--help", "Show this help");
}

void addStreaming(CLI::App& app, JobOptions& options) {
  const auto store = [&options](const CLI::results_t& texts) {
    constexpr auto kRoles = std::to_array<std::string_view>({"map", "combine", "reduce"});
    const auto* role = std::ranges::find(kRoles, texts.front());
    if (role == kRoles.end()) refuse("--streaming", "map, combine or reduce", texts.front());
    options.streaming = static_cast<StreamingRole>(role - kRoles.begin());
    return true;
  };
  app.add_option("--streaming", store, "Be Hadoop Streaming's mapper, combiner or reducer")
      ->option_text("map|combine|reduce");
}

/// CLI11 takes `[[aa]]` for an escaped `[a]`. Escaped in just that way, such a value comes through unchanged.
std::string protect(std::string_view word) {
  if (!word.starts_with("[[") || !word.ends_with("]]")) return std::string(word);
  std::string doubled;
  for (const char c : word) doubled.append(2, c);
  return doubled;
}

/// The words last first, as CLI11 wants them. `--name=VALUE` becomes two, or an empty VALUE would count as missing.
std::vector<std::string> wordsFor(const CLI::App& app, std::span<const char* const> arguments) {
  std::vector<std::string> words;
  for (std::string_view word : arguments) {
    const std::string name(word.substr(0, word.find('=')));
    if (word.contains('=') && name.starts_with("--") && app.get_option_no_throw(name) != nullptr) {
      words.push_back(name);
      word.remove_prefix(name.size() + 1);
    }
    words.push_back(protect(word));
  }
  std::ranges::reverse(words);
  return words;
}

/// The fault in plainer words than CLI11's.
std::string explain(const CLI::App& app, const CLI::Error& error) {
  // A misspelt option is the likely reason why a required one is missing.
  if (const std::vector<std::string> unknown = app.remaining(); !unknown.empty()) {
    return (unknown.front().starts_with('-') ? "unknown option " : "unexpected argument ") + showValue(unknown.front());
  }
  std::string message = printable(error.what());
  if (error.get_name() != "ArgumentMismatch") return message;
  const std::string option = message.substr(0, message.find(':'));
  return option + (message.ends_with("missing") ? " needs a value" : " is given more than once");
}

}  // namespace

std::expected<JobOptions, int> parseCommandLine(const Program& program, int argc, const char* const* argv) {
  const std::span params(program.params, program.paramCount);
  const std::span arguments(argv, argc);
  JobOptions options;
  options.params.resize(params.size());

  CLI::App app("", arguments.empty() ? program.scriptName : arguments.front());
  app.usage("Usage: " + app.get_name() + " [--NAME VALUE]...");
  app.set_help_flag();
  // Help text is never wrapped, so that it can be searched for.
  app.get_formatter()->right_column_width(std::string::npos / 2);
  try {
    for (std::size_t i = 0; i < params.size(); ++i) addParam(app, params[i], options.params[i]);
    addJobOptions(app, options);
    if (program.stages != nullptr) addStreaming(app, options);
    app.parse(wordsFor(app, arguments.subspan(arguments.empty() ? 0 : 1)));
  } catch (const CLI::CallForHelp&) {
    std::cout << withoutPasswords(app.help()) << std::flush;
    return std::unexpected(0);
  } catch (const CLI::Error& error) {
    std::cerr << "error: " << withoutPasswords(explain(app, error)) << "\nhelp: `" << printable(app.get_name())
              << " --help` lists the options\n";
    return std::unexpected(kWrongInput);
  }
  return options;
}

}  // namespace millrace::rt
