#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "runtime/cluster/task.h"
#include "runtime/exec/destination.h"
#include "runtime/exec/stage_runner.h"

namespace millrace::rt {

/// Gathers bytes into pieces of a frame's size, which it holds back for as long as they might be carried in a report.
class Outflow {
 public:
  Outflow(Yield& yield, std::size_t carriedBytes, std::function<void(const Piece&)> send)
      : yield_(yield), carriedBytes_(carriedBytes), send_(std::move(send)) {}

  void add(std::string_view bytes, std::int64_t part = 0);
  void close();

 private:
  void endPiece();

  Yield& yield_;
  std::size_t carriedBytes_;
  std::function<void(const Piece&)> send_;
  BlockWriter writer_;
  std::size_t unended_ = 0;
};

/// All that comes out of a task, on its way to frames, to files, or into the report. Methods throw JobError.
class TaskOutput final : public Destination {
 public:
  TaskOutput(const RoundOrder& round, const TaskOrder& task, TaskLink& link, Report& report);

  void begin(std::vector<Shape> /*columns*/) override {}
  std::int64_t numberPartition(const std::vector<std::optional<std::string>>& values) override;
  bool add(const Piece& rows) override;
  void finish() override {}

  void keepTraces(MorselOutput& output);
  /// After an error too.
  void close();

 private:
  void survey(std::string_view records);
  void sendRows(const Piece& rows);
  void startFile(std::int64_t part);

  const RoundOrder& round_;
  const TaskOrder& task_;
  TaskLink& link_;
  Report& report_;
  Outflow rows_;
  Outflow printed_;
  Outflow skipped_;
  Counters counters_;
  std::int64_t framesSent_ = 0;
  std::unique_ptr<FileWriter> file_;

  /// A key is sampled after so many bytes of records.
  std::size_t stride_ = 0;
  std::size_t sinceKey_ = 0;

  std::mutex partitionsMutex_;
  std::map<std::vector<std::optional<std::string>>, std::int64_t> partitions_;
};

}  // namespace millrace::rt
