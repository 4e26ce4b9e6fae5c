#pragma once

#include <map>
#include <optional>
#include <string>

#include "runtime/cluster/shares.h"
#include "runtime/cluster/spark_link.h"
#include "runtime/exec/distributor.h"

namespace millrace::rt {

/// Why a job on a cluster cannot read this, or write that, as an error's message.
[[nodiscard]] std::optional<std::string> whyNotRead(const std::string& source);
[[nodiscard]] std::optional<std::string> whyNotWrite(const std::string& path, const std::string& mode);

/// What a job knows of its cluster, and of the rows that are there.
struct Cluster {
  SparkLink& spark;
  ClusterTuning sizes = ClusterTuning::fromEnvironment();
  /// By the ids of their tables: shuffled records and joins' right sides, which one stage takes, and kept rows.
  std::map<std::int64_t, Dataset> waiting;
  std::map<std::int64_t, Dataset> kept;

  /// For so many bytes of records.
  [[nodiscard]] std::size_t countTasks(std::uint64_t bytes) const {
    return bytes <= sizes.leastBytes ? 1 : sizes.countTasks(bytes, sizes.recordBytes, spark.countSlots());
  }
  /// Pieces that may be paged.
  [[nodiscard]] std::vector<Piece> bring(Job& job, const Dataset& rows) const;
};

/// Runs one job's stages on Spark.
class Coordinator final : public Distributor {
 public:
  explicit Coordinator(SparkLink& spark) : cluster_{.spark = spark} {}

  void runStage(Job& job, const Stage& stage) override;
  void beforeRead(std::int64_t table, ReadOptions& options) override;
  void beforeWrite(Options& given) override;
  void bringHere(Job& job, std::int64_t table) override;
  void forget(std::int64_t table) override { cluster_.kept.erase(table); }
  void share(std::int64_t table, std::int64_t from) override { cluster_.kept[table] = cluster_.kept.at(from); }
  std::optional<std::int64_t> countElsewhere(std::int64_t table) override;
  void addHashes(Job& job, std::int64_t table, List* filter) override;

 private:
  Cluster cluster_;
};

}  // namespace millrace::rt
