#pragma once

#include <cstdint>

#include "runtime/abi/options.h"
#include "runtime/abi/stage.h"

namespace millrace::rt {

struct Job;
struct ReadOptions;

/// Has a job's stages run by other processes, while its top-level code runs in this one. Methods throw JobError.
class Distributor {
 public:
  Distributor() = default;
  Distributor(const Distributor&) = delete;
  Distributor& operator=(const Distributor&) = delete;
  virtual ~Distributor() = default;

  /// Leaves something in `job.kept` for each table that is kept, wherever its rows are.
  virtual void runStage(Job& job, const Stage& stage) = 0;

  // Each of these may change what the script asks for, or refuse it.
  virtual void beforeRead(std::int64_t table, ReadOptions& options) = 0;
  virtual void beforeWrite(Options& given) = 0;
  virtual void beforeCounterValue() {}

  // What top-level code does with kept tables.
  /// Puts its rows in `job.kept`.
  virtual void bringHere(Job& /*job*/, std::int64_t /*table*/) {}
  virtual void forget(std::int64_t /*table*/) {}
  virtual void share(std::int64_t /*table*/, std::int64_t /*from*/) {}
  /// If the hashes for a Bloom filter are elsewhere, how many there are. Then addHashes() sets their bits.
  [[nodiscard]] virtual std::optional<std::int64_t> countElsewhere(std::int64_t /*table*/) { return std::nullopt; }
  virtual void addHashes(Job& /*job*/, std::int64_t /*table*/, List* /*filter*/) {}
};

}  // namespace millrace::rt
