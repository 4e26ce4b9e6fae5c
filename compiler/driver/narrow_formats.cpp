#include "compiler/driver/narrow_formats.h"

#include <algorithm>
#include "runtime/abi/error.h"
#include "runtime/columns/file_format.h"
#include "runtime/storage/path_pattern.h"

namespace millrace {

namespace {

using rt::Format;
using Formats = std::optional<std::vector<Format>>;

/// For each path; nothing if any is not known. A read of a name without an extension may be of a folder.
Formats formatsOf(const tree::Options& options, const std::string& pathOption, Constants& constants) {
  const auto paths = constants.endings(options.at(pathOption));
  if (options.contains("lines")) return std::vector{Format::Lines};
  if (const auto given = options.find("format"); given != options.end()) {
    const auto name = constants.endings(given->second);
    try {
      if (!name) return std::nullopt;
      if (const auto format = rt::formatNamed(name->front()).format) return std::vector{*format};
    } catch (const rt::JobError&) {
      return std::nullopt;
    }
  }
  if (!paths) return std::nullopt;
  std::vector<Format> formats;
  for (const std::string& path : *paths) {
    const std::optional<Format> format = rt::formatOfPath(path).format;
    const bool isWholeName = !path.starts_with('*');
    if (!format && path != "-" && (pathOption == "source" || !isWholeName)) return std::nullopt;
    formats.push_back(format.value_or(Format::Csv));
  }
  return formats;
}

void narrow(plan::ReadFiles& read, Constants& constants) {
  const Formats formats = formatsOf(read.options, "source", constants);
  if (!formats) return;
  read.takesFields = std::ranges::any_of(
      *formats, [](Format each) { return each == Format::Csv || each == Format::Tsv || each == Format::Lines; });
  read.mayBeParquet = std::ranges::contains(*formats, Format::Parquet);
  const auto paths = constants.endings(read.options.at("source"));
  const auto isOneFile = [](const std::string& path) {
    std::error_code ignored;
    return !path.contains('=') && !rt::hasWildcards(path) && !std::filesystem::is_directory(path, ignored) &&
           (path == "-" || rt::formatOfPath(path).format);
  };
  const bool hasPartitions = !read.options.contains("lines") && (!paths || !std::ranges::all_of(*paths, isOneFile));
  read.mayHaveBounds = read.mayBeParquet || hasPartitions || read.options.contains("file_column");
}

void narrow(plan::Sink& write, Constants& constants) {
  const Formats formats = formatsOf(write.options, "path", constants);
  if (!formats) return;
  write.forms = {rt::isJson(formats->front()) ? rt::RowForm::JsonLines : rt::RowForm::Delimited};
  if (formats->front() == Format::Parquet) write.forms = {rt::RowForm::Records};
}

}  // namespace

void narrowFormats(plan::Plan& plan, Constants& constants) {
  for (plan::Table& table : plan.tables) {
    if (auto* read = std::get_if<plan::ReadFiles>(&table.step)) narrow(*read, constants);
  }
  for (plan::Sink& sink : plan.sinks) {
    if (sink.kind == plan::Sink::Kind::Write) narrow(sink, constants);
  }
}

bool mayUseParquet(const plan::Plan& plan) {
  const auto mayRead = [](const plan::Table& table) {
    const auto* read = std::get_if<plan::ReadFiles>(&table.step);
    return read != nullptr && read->mayBeParquet;
  };
  return std::ranges::any_of(plan.tables, mayRead) || std::ranges::any_of(plan.sinks, [](const plan::Sink& sink) {
           return sink.forms.contains(rt::RowForm::Records);
         });
}

}  // namespace millrace
