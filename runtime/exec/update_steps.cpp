#include "runtime/exec/update_steps.h"

#include <algorithm>
#include <filesystem>

#include "runtime/exec/old_rows.h"
#include "runtime/exec/top_level.h"
#include "runtime/updates/difference.h"

namespace millrace::rt {
namespace {

bool isStream(const std::string& path) {
  std::error_code ignored;
  return path == "-" || path.starts_with("/dev/std") || path.starts_with("/dev/fd/") ||
         std::filesystem::is_other(path, ignored);
}

RollUp::Request requestOf(const Options& given, const WriteOptions& options, const Shape& row) {
  RollUp::Request request{.layout = {.columns = spellEach(row), .batchType = given.text("batch_type")},
                          .batch = {.rank = given.number("batch_rank", 0), .text = given.text("batch")},
                          .isIncremental = given.flag("is_incremental", false),
                          .hasRests = given.flag("has_rests", false)};
  if (request.batch.text != printable(request.batch.text))
    throw JobError("`batch` is " + showValue(request.batch.text) + ", which holds a control character");
  for (const std::string& name : options.key) request.layout.key.push_back(spellLabel(name));
  std::ranges::sort(request.layout.key);
  return request;
}

Updates::Step beginRollUp(Job& job, const Options& given, const WriteOptions& options, const Shape& row) {
  const bool isRemote = isAddress(options.path);
  if (!isRemote && (options.format != Format::Parquet || options.isFolder() || isStream(options.path)))
    throw JobError(R"(mode="reduce" needs one Parquet file or a collection, which keep every type exactly)"
                   "\nhelp: write to a `.parquet` path, and `read` that to make other files");
  const RollUp::Request request = requestOf(given, options, row);
  RollUp& rollUp = job.updates.rollUp(options.path);
  if (rollUp.hasOnlyRows()) {
    const std::string name = isRemote ? addressName(options.path) : options.path;
    requireSameColumns(job, optionsToRead(options, {options.path}), row, name, true);
    job.notes.add(printable(name) + " was no roll-up, so its rows are kept as a base that no batch replaces");
  }
  RollUp::Work work = rollUp.begin(request);
  if (work.readsTotals) work.shares.insert(work.shares.begin(), options.path);
  Updates::Step step{.old = optionsToRead(options, work.shares),
                     .oldRests = optionsToRead(options, work.oldRests),
                     .rollUp = &rollUp,
                     .share = work.share,
                     .rests = work.rests};
  step.old.missingOk = step.oldRests.missingOk = false;
  return step;
}

}  // namespace

void rt_begin_update(Task& task, Site site, std::int64_t sink, Str row) {
  Job& job = *task.job;
  withSite(site, [&] {
    Options& given = job.given[sink];
    if (job.options.distributor != nullptr) job.options.distributor->beforeWrite(given);
    const WriteOptions options = writeOptionsFrom(given, job.staging);
    const Shape shape = unpackShape(row.data);
    job.updates.step = {};
    if (options.mode == WriteMode::Reduce) {
      job.updates.step = beginRollUp(job, given, options, shape);
    } else if (!isAddress(options.path) && !isStream(options.path)) {
      job.updates.lock(options.path);
      job.updates.step.old = findOldRows(job, options, shape, given);
    }
  });
}

void rt_declare_old_rows(Task& task, Site site, std::int64_t table, bool areRests) {
  Job& job = *task.job;
  const ReadOptions& options = areRests ? job.updates.step.oldRests : job.updates.step.old;
  withSite(site, [&] {
    job.files[table] = {.list = std::make_shared<InputFiles>(options.source, InputOptions{}, job.staging, job.pipes),
                        .options = options};
  });
}

void rt_declare_share(Task& task, Site site, bool areRests) {
  Job& job = *task.job;
  const WriteOptions options{.path = areRests ? job.updates.step.rests : job.updates.step.share,
                             .format = Format::Parquet};
  withSite(site, [&] {
    const auto toCollection = [&job, address = options.path](std::span<const Shape> columns) {
      return job.updates.collections().writeShare(address, columns);
    };
    job.destination = isAddress(options.path) ? makeFromWriter(options.style(), toCollection)
                                              : makeFile(options, job.staging, job.console);
  });
}

void rt_end_roll_up(Task& task, Site site) {
  withSite(site, [&] { task.job->updates.step.rollUp->end(); });
}

}  // namespace millrace::rt
