#include "runtime/exec/read_back.h"

#include <algorithm>
#include <filesystem>

#include "runtime/exec/job.h"
#include "runtime/storage/partition_path.h"
#include "runtime/storage/path_pattern.h"

namespace millrace::rt {

namespace {

[[noreturn]] void refuse(const std::string& path, const std::string& fact, const Shape& assumed, const Shape& better) {
  throw JobError(printable(inputName(path)) + " " + fact + "\nnote: this `read` took its columns from a `write`: " +
                 spell(assumed) + "\nhelp: give `read` its columns, as in " + spellColumns(better));
}

/// The last write to the file, or to the folder that it is a part of. Null if there was none.
const Job::Write* findWrite(const Job& job, const std::string& path) {
  if (path == "-") return nullptr;
  const auto find = [&](const std::filesystem::path& target) {
    const auto found = job.writes.find(target);
    return found == job.writes.end() ? nullptr : &found->second;
  };
  const std::filesystem::path plain = plainPath(path);
  const Job::Write* last = find(plain);
  // A partition that the job has not written is an earlier run's.
  if (!isPartName(plain.filename().native()) || job.staging.find(path) == nullptr) return last;
  for (auto folder = plain.parent_path();; folder = folder.parent_path()) {
    if (const Job::Write* write = find(folder); write != nullptr && (last == nullptr || write->number > last->number))
      last = write;
    if (!isPartitionName(folder.filename().native())) return last;
  }
}

void adopt(const WriteOptions& written, const FileFormat& byName, ReadOptions& options) {
  if (byName.format != written.format) options.format = options.format.orElse({.format = written.format});
  if (byName.compression != written.compression)
    options.format = options.format.orElse({.compression = written.compression});
  if (!isDelimited(written.format) || written.format == Format::Odps) return;
  if (!options.separator && written.separator != separatorOf(written.format)) options.separator = written.separator;
  if (options.nullSpellings.empty() && !written.null.empty()) options.nullSpellings = {written.null};
}

void requireAsWritten(const std::string& path, const Job::Write& write, const Reading& reading, Format format,
                      const Shape& row) {
  const auto require = [&](bool holds, const std::string& fact) {
    if (!holds) refuse(path, fact, row, write.row);
  };
  const ReadOptions& options = reading.options;
  const WriteOptions& written = write.options;
  require(write.row == row, "was written with other columns");
  require(isDelimited(format) == isDelimited(written.format) && isJson(format) == isJson(written.format),
          "was written in another format");
  if (!isDelimited(format) || format == Format::Odps) return;
  require(written.hasHeader == options.hasHeader,
          written.hasHeader ? "was written with a header, but has header=false here" : "was written with header=false");
  require(written.separator == options.separator.value_or(separatorOf(format)),
          "was written with sep=" + showValue({&written.separator, 1}));
  const std::vector<std::string> nulls(written.null.empty() ? 0 : 1, written.null);
  require(options.skip == 0 && options.quote == '"' && options.nullSpellings == nulls,
          "is not read as it was written, because of `skip=`, `quote=` or `null=`");
  require(!options.spellings.decimalMark && !options.spellings.dateFormat && options.encoding.empty(),
          "is not read as it was written, because of `decimal_mark=`, `date_format=` or `encoding=`");
}

/// For a file that the job has not written, such as one from an earlier run.
void requireAlike(Job& job, const std::string& path, const ReadOptions& options, Format format, const Shape& row) {
  const auto file = std::make_shared<InputFiles>(std::vector{path}, InputOptions{}, job.staging, job.pipes);
  if (file->hasPipes()) refuse(path, "is a pipe", row, row);
  if (std::error_code ignored; std::filesystem::is_empty(path, ignored)) return;
  const ColumnGuess found = surveyColumns(file, options).row;
  const auto require = [&](bool holds, const std::string& fact) {
    if (!holds) refuse(path, "was not written by this job, and " + fact, row, found.rowShape());
  };
  const std::vector<PartitionValue> partition = partitionOf(path);
  const auto isNamed = [&](const std::string& name) { return std::ranges::contains(row.parts, name, &Shape::name); };
  const auto otherKeys =
      std::ranges::count_if(partition, [&](const PartitionValue& each) { return !isNamed(each.key); });
  require(std::ssize(found.fields()) - otherKeys == std::ssize(row.parts), "has other columns");
  for (std::size_t i = 0; i < row.parts.size(); ++i) {
    const bool isByPosition = !options.hasHeader && isDelimited(format) && partition.empty();
    const ColumnGuess* column = isByPosition ? &found.fields()[i] : found.find(row.parts[i].name);
    require(column != nullptr, "has other columns");
    if (!column->types().fit(row.parts[i]))
      require(false, "`" + printable(column->name()) + "` has another type there: " + column->reason());
  }
}

}  // namespace

void rt_expect_written(Task& task, Site site, std::int64_t table, Str row) {
  Job& job = *task.job;
  Job::Files& read = job.files.at(table);
  const Shape shape = unpackShape(row.data);
  withSite(site, [&] {
    Reading reading{.files = read.list, .options = read.options};
    for (std::size_t i = 0; i < read.list->size(); ++i) {
      if (const Job::Write* write = findWrite(job, read.list->path(i)))
        adopt(write->options, reading.formatOf(i), read.options);
    }
    reading.options = read.options;
    for (std::size_t i = 0; i < read.list->size(); ++i) {
      if (!read.list->address(i).empty()) continue;
      const std::string& path = read.list->path(i);
      const Format format = *reading.formatOf(i).format;
      const Job::Write* write = findWrite(job, path);
      write != nullptr ? requireAsWritten(path, *write, reading, format, shape)
                       : requireAlike(job, path, read.options, format, shape);
    }
  });
}

}  // namespace millrace::rt
