#include "runtime/cluster/cluster_output.h"

#include "runtime/cluster/round.h"
#include "runtime/exec/job.h"

namespace millrace::rt {

ClusterOutput::ClusterOutput(Job& job, Cluster& cluster, std::vector<Shape> columns)
    : job_(job), cluster_(cluster), destination_(std::move(job.destination)) {
  destination_->begin(columns);
  const std::optional<Destination::Files> files = destination_->files();
  if (!files) return;
  partCount_ = files->partCount;
  files_ = {.options = files->options,
            .columns = std::move(columns),
            .scratch = job.staging.makeScratch(files->options.path, scratch_),
            .hasParts = partCount_ > 1 || !files->options.partitionBy.empty()};
}

void ClusterOutput::instruct(RoundOrder& order) const {
  order.style = destination_->style();
  order.givesRecords = false;
  if (tasksWriteTheirOwn()) order.files = files_;
}

bool ClusterOutput::accept(const Report& report, Slice rows) {
  if (!files_) return take(report, {std::move(rows)});
  if (report.failure) return true;
  if (!report.files.empty()) return take(report, {});
  if (tasksWriteTheirOwn()) return take(report, {std::move(rows)});
  if (rows.yield.bytes != 0) waiting_.push_back(std::move(rows));
  return true;
}

bool ClusterOutput::take(const Report& report, const Dataset& rows) {
  const auto partOf = [&](std::int64_t own) {
    return report.partitions.empty() ? own : destination_->numberPartition(report.partitions.at(own));
  };
  for (const auto& [path, part] : report.files) destination_->adopt(path, partOf(part));
  return cluster_.spark.fetch(Frame::Kind::Rows, rows, [&](Piece piece) {
    piece.part = partOf(piece.part);
    return destination_->add(piece);
  });
}

void ClusterOutput::writeWaiting() {
  FilesOrder& files = files_.value();
  std::uint64_t bytes = bytesIn(waiting_);
  if (files.options.addsToOld && !files.options.isFolder()) {
    files.old = InputFiles({files.options.path}, {}, job_.staging, job_.pipes).listing(0, /*withBytes=*/false);
    bytes += files.old->stamp.size;
  }
  if (bytes <= cluster_.sizes.smallBytes) {
    take({}, waiting_);
    return;
  }
  Round round(job_, cluster_.spark, cluster_.sizes, {.work = Work::Write, .givesRecords = false, .files = files});
  round.run(files.hasParts ? shareParts(waiting_) : std::vector<TaskPlan>{{.inputs = waiting_}},
            [&](const Report& report, const Slice& /*rows*/) { return report.failure || take(report, {}); });
}

void ClusterOutput::finish() {
  if (files_ && !tasksWriteTheirOwn()) writeWaiting();
  destination_->finish();
}

}  // namespace millrace::rt
