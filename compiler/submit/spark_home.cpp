#include "compiler/submit/spark_home.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <cstdlib>
#include <deque>
#include <ranges>
#include <set>
#include <stdexcept>
#include <vector>

#include "compiler/backend/code_cache.h"
#include "compiler/backend/parts.h"
#include "compiler/embedded/embedded.h"
#include "runtime/abi/error.h"
#include "runtime/storage/path_pattern.h"
#include "runtime/storage/staging.h"

namespace millrace::submit {
namespace {

namespace fs = std::filesystem;

constexpr const char* kHowToInstall =
    "\nhelp: set SPARK_HOME, or put `spark-submit` on PATH\nhelp: to install Spark and a JDK: "
    "micromamba create -n spark -c conda-forge pyspark openjdk=17 && micromamba activate spark";

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool isSparkHome(const fs::path& folder) {
  std::error_code ignored;
  return fs::is_directory(folder / "jars", ignored) && fs::exists(folder / "bin/spark-submit", ignored);
}

/// pip and conda put a copy of `spark-submit` in an environment's `bin`, and the rest among its Python packages.
std::optional<fs::path> sparkUnder(const fs::path& prefix) {
  if (isSparkHome(prefix)) return prefix;
  const std::vector<std::string> found =
      rt::expandPattern(prefix / "lib/python*/*-packages/pyspark/bin/spark-submit", rt::Staging());
  if (found.empty()) return std::nullopt;
  return fs::canonical(found.front()).parent_path().parent_path();
}

fs::path findSparkFolder() {
  if (const std::string home = variable("SPARK_HOME"); !home.empty()) {
    if (const auto folder = sparkUnder(fs::absolute(home))) return *folder;
    throw std::runtime_error("SPARK_HOME is " + rt::showValue(home) + ", which has no `bin/spark-submit` and `jars`" +
                             kHowToInstall);
  }
  const auto program = llvm::sys::findProgramByName("spark-submit");
  if (!program)
    throw std::runtime_error(std::string("`mrc submit` needs Apache Spark, and cannot find it") + kHowToInstall);
  if (const auto folder = sparkUnder(fs::canonical(*program).parent_path().parent_path())) return *folder;
  throw std::runtime_error("cannot find the `jars` folder that goes with " + rt::printable(*program) + kHowToInstall);
}

fs::path findJavaFolder(const fs::path& spark) {
  std::vector<std::string> places;
  if (const std::string home = variable("JAVA_HOME"); !home.empty()) places.push_back(home + "/bin");
  // The environment that Spark is a package of, if it is one.
  if (spark.filename() == "pyspark") places.push_back((spark / "../../../../bin").lexically_normal());
  auto compiler = places.empty() ? llvm::sys::findProgramByName("javac")
                                 : llvm::sys::findProgramByName(
                                       "javac", std::vector<llvm::StringRef>(places.begin(), places.end()));
  if (!compiler) compiler = llvm::sys::findProgramByName("javac");
  if (!compiler)
    throw std::runtime_error(
        "`mrc submit` compiles its driver for your Spark, and cannot find `javac`\nhelp: set JAVA_HOME to a JDK of "
        "version 17 or later; executors need only a JRE");
  return fs::canonical(*compiler).parent_path();
}

void runTool(const std::vector<std::string>& words, const std::string& log) {
  const std::array<std::optional<llvm::StringRef>, 3> streams{"", log, log};
  if (llvm::sys::ExecuteAndWait(words.front(), std::vector<llvm::StringRef>(words.begin(), words.end()), std::nullopt,
                                streams) != 0)
    throw std::runtime_error("cannot compile the driver for this Spark with " + rt::printable(words.front()) +
                             lastWordsIn(log) + "\nhelp: it needs Spark 3.5 or 4, and a JDK of version 17 or later");
}

}  // namespace

SparkHome SparkHome::find() {
  const fs::path folder = findSparkFolder();
  return {.folder = folder, .javaFolder = findJavaFolder(folder)};
}

fs::path SparkHome::driverJar(const fs::path& scratch) const {
  const fs::path jar = scratch / "millrace-driver.jar";
  std::set<std::string> jars;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder / "jars")) jars.insert(entry.path().filename());
  const backend::CachedCode cached("driver " + (jars | std::views::join | std::ranges::to<std::string>()));
  if (const auto known = cached.find()) {
    backend::writeFile(jar, known->getBuffer());
    return jar;
  }
  const std::string log = scratch / "javac.log";
  const fs::path classes = scratch / "classes";
  std::vector<std::string> words{javaFolder / "javac", "--release", "17",   "-proc:none", "-nowarn", "-cp",
                                 folder / "jars/*",    "-d",        classes};
  for (const auto& [name, text] : embedded::sparkDriver())
    backend::writeFile(words.emplace_back(scratch / fs::path(name).filename()), text);
  runTool(words, log);
  runTool({javaFolder / "jar", "cf", jar, "-C", classes, "."}, log);
  fs::remove_all(classes);
  cached.store(backend::readFile(jar)->getBuffer());
  return jar;
}

std::string lastWordsIn(const fs::path& log) {
  constexpr std::size_t kMostLines = 4;
  const auto text = llvm::MemoryBuffer::getFile(log.native());
  std::deque<std::string_view> lines;
  for (const auto part : std::views::split(text ? std::string_view((*text)->getBuffer()) : "", '\n')) {
    const std::string_view line(part);
    if (line.empty() || line.starts_with('\t') || line.contains(" INFO ") ||
        line.starts_with("WARNING: Using incubator"))
      continue;
    lines.push_back(line);
    if (lines.size() > kMostLines) lines.pop_front();
  }
  std::string words;
  for (const std::string_view line : lines) words += "\nnote: " + rt::printable(line);
  return words;
}

}  // namespace millrace::submit
