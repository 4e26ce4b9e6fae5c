#include "runtime/cluster/coordinator.h"

#include <algorithm>
#include <filesystem>

#include "runtime/cluster/cluster_stage.h"
#include "runtime/cluster/round.h"
#include "runtime/exec/job.h"
#include "runtime/join/bloom_filter.h"
#include "runtime/storage/hadoop_files.h"

namespace millrace::rt {

std::optional<std::string> whyNotRead(const std::string& source) {
  if (isAddress(source))
    return "a job on a cluster cannot read a collection, which may change before Spark runs a lost task again\nhelp: "
           "copy it to Parquet with `mrc run` first";
  if (std::error_code ignored; source == "-" || (std::filesystem::is_other(source, ignored) && source != "/dev/null"))
    return "a job on a cluster cannot read " + printable(inputName(source)) +
           ", whose bytes come only once, and only to this machine\nhelp: save it to a file first";
  return std::nullopt;
}

std::optional<std::string> whyNotWrite(const std::string& path, const std::string& mode) {
  if (isAddress(path))
    return "a job on a cluster cannot write a collection, since every row would pass through this machine\nhelp: write "
           "Parquet, and copy that with `mrc run`";
  if (isHadoopPath(path) && mode != "replace")
    return "mode=\"" + mode +
           "\" locks its output against other jobs, and Hadoop's file systems have no locks\nhelp: write a folder for "
           "each batch, or keep the output on a shared file system";
  return std::nullopt;
}

std::vector<Piece> Cluster::bring(Job& job, const Dataset& rows) const {
  Spool spool(job.pager);
  spark.fetch(Frame::Kind::Rows, rows, [&](Piece piece) {
    spool.add(std::move(piece));
    return true;
  });
  return std::move(spool).take();
}

void Coordinator::runStage(Job& job, const Stage& stage) { runOnCluster(job, cluster_, stage); }

void Coordinator::beforeRead(std::int64_t /*table*/, ReadOptions& options) {
  for (const std::string& source : options.source) {
    if (const auto reason = whyNotRead(source)) throw JobError(*reason);
  }
}

void Coordinator::beforeWrite(Options& given) {
  if (const auto reason = whyNotWrite(given.text("path", "-"), given.text("mode", "replace"))) throw JobError(*reason);
}

void Coordinator::bringHere(Job& job, std::int64_t table) {
  if (job.kept.at(table).empty()) job.kept[table] = cluster_.bring(job, cluster_.kept.at(table));
}

std::optional<std::int64_t> Coordinator::countElsewhere(std::int64_t table) {
  const Dataset& hashes = cluster_.kept.at(table);
  if (bytesIn(hashes) <= cluster_.sizes.smallBytes) return std::nullopt;
  std::int64_t count = 0;
  for (const Slice& slice : hashes) count += slice.recordCount;
  return count;
}

void Coordinator::addHashes(Job& job, std::int64_t table, List* filter) {
  // Each task gives a whole filter, and a filter is about a tenth of the size of its hashes.
  constexpr std::size_t kMostTasks = 16;
  const Dataset& hashes = cluster_.kept.at(table);
  Round round(job, cluster_.spark, cluster_.sizes,
              {.work = Work::AddHashes, .givesRecords = false, .filterBlocks = bloom::blockCountOf(filter)});
  Dataset filters = round.collect(shareSlices(hashes, std::min(cluster_.countTasks(bytesIn(hashes)), kMostTasks)));
  round.order.work = Work::MergeFilters;
  if (filters.size() > 1) filters = round.collect(shareSlices(filters, 1));
  char* blocks = filter->items() + bloom::kHeaderBytes;
  cluster_.spark.fetch(Frame::Kind::Rows, filters, [&](const Piece& piece) {
    blocks = std::ranges::copy(piece.bytes, blocks).out;
    return true;
  });
}

}  // namespace millrace::rt
