#include "runtime/cluster/task_output.h"

#include <fcntl.h>

#include <algorithm>
#include <ranges>

#include "runtime/abi/tuning.h"
#include "runtime/cluster/wire.h"
#include "runtime/shuffle/record.h"
#include "runtime/storage/early_sync.h"
#include "runtime/storage/hadoop_files.h"

namespace millrace::rt {
namespace {

using Kind = Frame::Kind;

/// Each attempt at a task writes files of its own, and the coordinator takes only those of the one that it hears from.
class ScratchFile final : public Output {
 public:
  ScratchFile(std::string path, std::string name) : path_(std::move(path)), name_(std::move(name)) {
    if (isHadoopPath(path_)) return;
    file_ = FileDescriptor::open(path_, O_CREAT | O_EXCL | O_WRONLY, kNewFileMode);
    if (!file_.isOpen()) {
      failTo("write", name_,
             std::generic_category().message(errno) +
                 ", on an executor\nhelp: every executor must be able to write the output's folder, at the same path");
    }
  }

  void write(std::string_view bytes) override {
    if (!file_.isOpen()) {
      hadoopFiles()->append(path_, bytes);
      return;
    }
    if (!early_.write(file_, bytes)) failTo("write", name_);
  }

  void finish() override {
    if (!file_.isOpen()) {
      write("");
      hadoopFiles()->close(path_);
    } else if (!early_.finish() || !file_.sync() || !file_.close()) {
      failTo("write", name_);
    }
  }

 private:
  std::string path_;
  std::string name_;
  FileDescriptor file_;
  EarlySync early_;
};

auto sending(TaskLink& link, Kind kind) {
  return [&link, kind](const Piece& piece) { link.send({.kind = kind, .piece = piece}); };
}

}  // namespace

void Outflow::add(std::string_view bytes, std::int64_t part) {
  if (bytes.empty()) return;
  if (yield_.bytes == 0) yield_.firstPart = part;
  yield_.lastPart = part;
  yield_.bytes += bytes.size();
  writer_.enterPart(part);
  writer_.commit(std::ranges::copy(bytes, writer_.reserve(bytes.size())).out);
  unended_ += bytes.size();
  // A frame is a morsel to the task that takes it, and Java allocates arrays of this size cheaply.
  if (unended_ >= tuning().morselBytes) endPiece();
}

void Outflow::endPiece() {
  unended_ = 0;
  yield_.carried.append_range(writer_.take());
  if (yield_.bytes > carriedBytes_) std::ranges::for_each(std::exchange(yield_.carried, {}), send_);
}

void Outflow::close() { endPiece(); }

TaskOutput::TaskOutput(const RoundOrder& round, const TaskOrder& task, TaskLink& link, Report& report)
    : Destination(round.style),
      round_(round),
      task_(task),
      link_(link),
      report_(report),
      rows_(report.rows, round.carriedBytes, [this](const Piece& rows) { sendRows(rows); }),
      printed_(report.printed, round.carriedBytes, sending(link, Kind::Printed)),
      skipped_(report.skipped, round.carriedBytes, sending(link, Kind::BadRows)) {}

std::int64_t TaskOutput::numberPartition(const std::vector<std::optional<std::string>>& values) {
  const std::scoped_lock lock(partitionsMutex_);
  const auto [known, isNew] = partitions_.try_emplace(values, std::ssize(partitions_));
  if (isNew) report_.partitions.push_back(values);
  return known->second;
}

bool TaskOutput::add(const Piece& rows) {
  if (round_.givesRecords) survey(rows.bytes);
  rows_.add(rows.bytes, rows.part);
  return true;
}

void TaskOutput::survey(std::string_view records) {
  constexpr std::size_t kLeastKeys = 128;
  // A shuffle is right whichever keys its splitters come from.
  constexpr std::size_t kMostKeyBytes = 2048;
  std::vector<std::string>& keys = report_.keys;
  forEachRecord(records, [&](const char* record) {
    const auto [key, size] = partsOf(record);
    ++report_.recordCount;
    sinceKey_ += size;
    if (sinceKey_ < stride_ || key.empty() || key.size() > kMostKeyBytes) return;
    sinceKey_ = 0;
    keys.emplace_back(key);
    if (keys.size() < 2 * kLeastKeys) return;
    for (std::size_t i = 0; i < kLeastKeys; ++i) keys[i] = std::move(keys[(2 * i) + 1]);
    keys.resize(kLeastKeys);
    stride_ = (report_.rows.bytes + (record - records.data())) / kLeastKeys;
  });
}

void TaskOutput::sendRows(const Piece& rows) {
  if (!round_.files) {
    const std::int64_t order = round_.work == Work::Deal ? (task_.number << 32) + framesSent_++ : 0;
    link_.send({.kind = Kind::Rows, .label = rows.part, .order = order, .piece = rows});
    return;
  }
  const std::int64_t part = round_.files->hasParts ? rows.part : 0;
  if (file_ == nullptr || report_.files.back().part != part) startFile(part);
  file_->add(rows);
}

void TaskOutput::startFile(std::int64_t part) {
  if (file_ != nullptr) std::exchange(file_, nullptr)->finish();
  const FilesOrder& files = round_.files.value();
  const std::string path = files.scratch + "/" + randomName();
  auto output = std::make_unique<ScratchFile>(path, files.options.path);
  if (files.old) copyAll(*InputFiles({*files.old}, "").open(0), *output);
  file_ = makeFileWriter(std::move(output), files.options, files.columns);
  report_.files.push_back({.path = path, .part = part});
}

void TaskOutput::keepTraces(MorselOutput& output) {
  link_.poll();
  printed_.add(output.printed);
  counters_.add(output.counters);
  for (BadRow& row : output.unreadable) skipped_.add(wire::encode(SkippedRow{.row = std::move(row)}));
  for (auto& [table, row] : output.rejected)
    skipped_.add(wire::encode(SkippedRow{.rejectedFrom = table, .row = std::move(row)}));
}

void TaskOutput::close() {
  report_.counters.assign_range(counters_.all());
  printed_.close();
  skipped_.close();
  if (round_.files && report_.failure) return;
  rows_.close();
  if (round_.files && round_.files->old && file_ == nullptr) startFile(0);
  if (file_ != nullptr) std::exchange(file_, nullptr)->finish();
}

}  // namespace millrace::rt
