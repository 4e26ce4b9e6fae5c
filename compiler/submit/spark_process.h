#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "compiler/submit/spark_home.h"
#include "runtime/cluster/channel.h"

namespace millrace::submit {

/// `spark-submit`, running the driver. That ends when its pipes close, so it never outlives this process for long.
class SparkProcess {
 public:
  /// Each of `settings` is `KEY=VALUE`. Throws std::runtime_error.
  SparkProcess(const SparkHome& spark, const std::filesystem::path& scratch, const std::string& name,
               const std::string& master, const std::vector<std::string>& settings);
  SparkProcess(const SparkProcess&) = delete;
  SparkProcess& operator=(const SparkProcess&) = delete;
  /// Waits until Spark has stopped.
  ~SparkProcess();

  [[nodiscard]] rt::Channel& channel() { return *channel_; }
  /// For a job that will not run: stops Spark though it may still be starting.
  void cancel() const;

 private:
  std::unique_ptr<rt::Channel> channel_;
  pid_t id_ = 0;
};

}  // namespace millrace::submit
