#pragma once

#include <functional>
#include <memory>
#include <span>

#include "runtime/columns/reading.h"
#include "runtime/formats/file_writer.h"
#include "runtime/storage/plugins.h"
#include "runtime/updates/roll_up_store.h"

namespace millrace::rt {

/// A job's outputs to collections. Each is locked from its first use until this goes.
class Collections : public RemoteOutputs {
 public:
  /// Its rows are records, and for Insert and Save no two have one key.
  [[nodiscard]] virtual std::unique_ptr<FileWriter> write(const WriteOptions& options,
                                                          std::span<const Shape> columns) = 0;
  /// For an address that a RollUpStore gave.
  [[nodiscard]] virtual std::unique_ptr<FileWriter> writeShare(const std::string& address,
                                                               std::span<const Shape> columns) = 0;
  /// This must outlive the result.
  [[nodiscard]] virtual std::unique_ptr<RollUpStore> openStore(const std::string& address) = 0;
};

/// These throw JobError.
struct MongodbPlugin {
  /// A collection's documents, one after another. `reading` must outlive the result.
  OpenCollection open;
  /// `onWait` is given the name of a collection that another job has.
  std::unique_ptr<Collections> (*makeOutputs)(const std::string& tempDir,
                                              std::function<void(const std::string&)> onWait);
};

[[nodiscard]] inline const MongodbPlugin& mongodbPlugin() { return loadPlugin<MongodbPlugin, Plugin::Mongodb>(); }

}  // namespace millrace::rt
