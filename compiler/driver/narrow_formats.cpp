#include "compiler/driver/narrow_formats.h"

#include <algorithm>

#include "runtime/abi/error.h"
#include "runtime/columns/file_format.h"
#include "runtime/storage/address.h"
#include "runtime/storage/path_pattern.h"

namespace millrace {

namespace {

using rt::Format;
using Formats = std::optional<std::vector<Format>>;

/// Stands for an address, whose documents are never lines of text.
constexpr Format kCollection = Format::Bson;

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
    const std::optional<Format> format = rt::isAddress(path) ? kCollection : rt::formatOfPath(path).format;
    const bool isWholeName = !path.starts_with('*');
    if (!format && path != "-" && (pathOption == "source" || !isWholeName)) return std::nullopt;
    formats.push_back(format.value_or(Format::Csv));
  }
  return formats;
}

std::set<rt::Plugin> pluginsFor(const Formats& formats) {
  std::set<rt::Plugin> plugins;
  if (!formats || std::ranges::contains(*formats, Format::Parquet)) plugins.insert(rt::Plugin::Parquet);
  if (!formats || std::ranges::contains(*formats, kCollection)) plugins.insert(rt::Plugin::Mongodb);
  return plugins;
}

void narrow(plan::ReadFiles& read, Constants& constants) {
  const Formats formats = formatsOf(read.options, "source", constants);
  if (!formats) return;
  read.takesFields = std::ranges::any_of(
      *formats, [](Format each) { return each == Format::Csv || each == Format::Tsv || each == Format::Lines; });
  read.plugins = pluginsFor(formats);
  const auto paths = constants.endings(read.options.at("source"));
  const auto isOneFile = [](const std::string& path) {
    std::error_code ignored;
    return !path.contains('=') && !rt::hasWildcards(path) && !std::filesystem::is_directory(path, ignored) &&
           (path == "-" || rt::formatOfPath(path).format);
  };
  const bool hasPartitions = !read.options.contains("lines") && (!paths || !std::ranges::all_of(*paths, isOneFile));
  read.mayHaveBounds = !read.plugins.empty() || hasPartitions || read.options.contains("file_column");
}

void narrow(plan::Sink& write, Constants& constants) {
  const Formats formats = formatsOf(write.options, "path", constants);
  write.plugins = pluginsFor(formats);
  if (!formats) return;
  write.forms = {rt::isJson(formats->front()) ? rt::RowForm::JsonLines : rt::RowForm::Delimited};
  if (!write.plugins.empty()) write.forms = {rt::RowForm::Records};
}

}  // namespace

void narrowFormats(plan::Plan& plan, Constants& constants, std::int64_t firstId) {
  for (plan::Table& table : plan.tables) {
    if (auto* read = std::get_if<plan::ReadFiles>(&table.step); read != nullptr && table.id >= firstId)
      narrow(*read, constants);
  }
  for (plan::Sink& sink : plan.sinks) {
    if (sink.options.contains("path")) narrow(sink, constants);
  }
}

std::set<rt::Plugin> pluginsOf(const plan::Plan& plan) {
  std::set<rt::Plugin> plugins;
  for (const plan::Table& table : plan.tables) {
    if (const auto* read = std::get_if<plan::ReadFiles>(&table.step)) plugins.insert_range(read->plugins);
  }
  for (const plan::Sink& sink : plan.sinks) plugins.insert_range(sink.plugins);
  return plugins;
}

}  // namespace millrace
