// Parameters, and the options of `read` and `write`.

#include "runtime/exec/top_level.h"

#include <limits>
#include <utility>

#include "runtime/exec/folder_destination.h"
#include "runtime/exec/job.h"
#include "runtime/storage/path_pattern.h"
#include "runtime/values/text_builder.h"

namespace millrace::rt {
namespace {

template <typename T>
const T& param(const Task& task, std::int64_t number) {
  return std::get<T>(task.job->options.params[static_cast<std::size_t>(number)].value());
}

Options takeGiven(Job& job, std::int64_t number) { return std::exchange(job.given[number], {}); }

void requireOneUse(const Job& job, const std::string& path) {
  const std::string plain = plainPath(path);
  if (!job.options.report.empty() && plain == plainPath(job.options.report))
    throw JobError("`--report` names " + printable(path) +
                   ", which the script writes\nhelp: put the report somewhere else");
  if (std::error_code ignored;
      job.badRows.goTo(plain) && job.writes.contains(plain) && !std::filesystem::is_other(plain, ignored))
    throw JobError("`rejects=` and `write` both name " + printable(path) + "\nhelp: keep the rejects somewhere else");
}

std::unique_ptr<Destination> destinationFor(Job& job, const Options& given, const Shape& row, std::int64_t partCount) {
  const std::string path = withoutFileScheme(given.text("path", "-"));
  WriteOptions options = writeOptionsFrom(given, job.staging);
  if (isAddress(path)) {
    return makeFromWriter(options.style(), [&job, options](std::span<const Shape> columns) {
      return job.updates.collections().write(options, columns);
    });
  }
  if (path != "-") job.writes[plainPath(path)] = {.number = job.writeCount++, .row = row, .options = options};
  if (path != "-") requireOneUse(job, path);
  if (options.isFolder()) return makeFolder(std::move(options), row, partCount, job.staging);
  const bool isPlain =
      given.text("format").empty() && given.text("sep").empty() && options.hasHeader && options.null.empty();
  if (path == "-" && isPlain && job.console.isTerminal())
    return makeAligned(job.console, std::numeric_limits<std::int64_t>::max());
  return makeFile(std::move(options), job.staging, job.console);
}

}  // namespace

WriteOptions writeOptionsFrom(const Options& given, const Staging& staging) {
  const std::string path = withoutFileScheme(given.text("path", "-"));
  return WriteOptions::from(
      given, path != "-" && !path.empty() && !isAddress(path) && readSchemaFile(path, staging) != nullptr);
}

bool rt_param_is_given(Task& task, std::int64_t number) {
  return task.job->options.params[static_cast<std::size_t>(number)].has_value();
}
Str rt_param_string(Task& task, std::int64_t number) { return copyText(task, param<std::string>(task, number)); }
std::int64_t rt_param_int(Task& task, std::int64_t number) { return param<std::int64_t>(task, number); }
double rt_param_float(Task& task, std::int64_t number) { return param<double>(task, number); }
bool rt_param_bool(Task& task, std::int64_t number) { return param<bool>(task, number); }

void rt_give_string(Task& task, std::int64_t number, Str name, Str value) {
  task.job->given[number][std::string(name.view())].emplace_back(value.view());
}

void rt_give_int(Task& task, std::int64_t number, Str name, std::int64_t value) {
  task.job->given[number][std::string(name.view())].push_back(std::to_string(value));
}

void rt_declare_read(Task& task, Site site, std::int64_t table, bool isRescanned) {
  Job& job = *task.job;
  withSite(site, [&] {
    ReadOptions options = ReadOptions::from(takeGiven(job, table));
    if (job.options.distributor != nullptr) job.options.distributor->beforeRead(table, options);
    job.badRows.writeThoseFoundBy(options.source);
    const InputOptions listing{.missingOk = options.missingOk, .readRepeatedly = isRescanned};
    auto files = std::make_shared<InputFiles>(options.source, listing, job.staging, job.pipes);
    if (options.skipsBadRows) job.badRows.declare(table, options.rejects, *files);
    if (!options.rejects.empty()) requireOneUse(job, options.rejects);
    job.files[table] = {.list = std::move(files), .options = std::move(options)};
  });
}

void rt_declare_write(Task& task, Site site, std::int64_t sink, Str row, std::int64_t partCount) {
  Job& job = *task.job;
  withSite(site, [&] {
    Options given = takeGiven(job, sink);
    if (job.options.distributor != nullptr) job.options.distributor->beforeWrite(given);
    job.destination = destinationFor(job, given, unpackShape(row.data), partCount);
  });
}

void rt_declare_show(Task& task, Site site, std::int64_t sink, std::int64_t maxRows) {
  if (maxRows < 0) raise(site, "`n` cannot be negative");
  task.job->destination = makeAligned(task.job->console, maxRows);
  // One more row tells whether there are more.
  task.job->limits[sink] = std::min(maxRows, std::numeric_limits<std::int64_t>::max() - 1) + 1;
}

}  // namespace millrace::rt
