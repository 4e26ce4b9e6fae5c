// Finds Spark, and compiles the driver against it. These throw std::runtime_error.
#pragma once

#include <filesystem>
#include <string>

namespace millrace::submit {

struct SparkHome {
  /// Through SPARK_HOME, or else PATH.
  [[nodiscard]] static SparkHome find();

  std::filesystem::path folder;
  /// The JDK that it runs on, with `java`, `javac` and `jar` in it.
  std::filesystem::path javaFolder;

  /// The driver as a jar, from the cache or newly compiled in `scratch`. Spark's classes differ with its version and
  /// Scala's, so no one jar would do for all.
  [[nodiscard]] std::filesystem::path driverJar(const std::filesystem::path& scratch) const;
};

/// The lines of a log that are likeliest to say why its program ended, without any stack trace.
[[nodiscard]] std::string lastWordsIn(const std::filesystem::path& log);

}  // namespace millrace::submit
