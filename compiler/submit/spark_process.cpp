#include "compiler/submit/spark_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <map>
#include <system_error>

#include "runtime/abi/error.h"

namespace millrace::submit {
namespace {

/// Java's own standard output is no place for frames: the JVM and libraries print there.
constexpr int kCommands = 3;
constexpr int kAnswers = 4;

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    // Clear of the numbers that the child has them under.
    reading = rt::FileDescriptor(fcntl(rt::FileDescriptor(ends[0]).number(), F_DUPFD_CLOEXEC, kAnswers + 1));
    writing = rt::FileDescriptor(fcntl(rt::FileDescriptor(ends[1]).number(), F_DUPFD_CLOEXEC, kAnswers + 1));
  }

  rt::FileDescriptor reading;
  rt::FileDescriptor writing;
};

std::vector<std::string> environmentFor(const SparkHome& spark) {
  std::map<std::string, std::string> values;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    if (text.contains('=')) values.emplace(text.substr(0, text.find('=')), text.substr(text.find('=') + 1));
  }
  values["SPARK_HOME"] = spark.folder;
  if (values["JAVA_HOME"].empty()) values["JAVA_HOME"] = spark.javaFolder.parent_path();
  // Without it, the executors of `local-cluster` take a Spark from pip or conda for a source tree.
  for (const auto& jar : std::filesystem::directory_iterator(spark.folder / "jars")) {
    constexpr std::string_view kCore = "spark-core_";
    const std::string name = jar.path().filename();
    if (name.starts_with(kCore))
      values.emplace("SPARK_SCALA_VERSION", name.substr(kCore.size(), name.find('-', kCore.size()) - kCore.size()));
  }
  // Java only moves bytes here, so its optimising compiler would take more time than it saved.
  values["SPARK_SUBMIT_OPTS"].insert(0, "-XX:TieredStopAtLevel=1 ");
  std::vector<std::string> entries;
  for (const auto& [name, value] : values) entries.push_back((name + "=").append(value));
  return entries;
}

std::vector<char*> pointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

}  // namespace

SparkProcess::SparkProcess(const SparkHome& spark, const std::filesystem::path& scratch, const std::string& name,
                           const std::string& master, const std::vector<std::string>& settings) {
  std::vector<std::string> words{
      spark.folder / "bin/spark-submit", "--master", master, "--deploy-mode", "client", "--class", "millrace.Driver"};
  for (const std::string& setting : settings) words.insert(words.end(), {"--conf", setting});
  words.insert(words.end(), {spark.driverJar(scratch), name});
  std::vector<std::string> environment = environmentFor(spark);
  const std::string log = scratch / "spark.log";
  const bool showsLog =
      std::ranges::any_of(settings, [](const std::string& each) { return each.starts_with("spark.log.level="); });

  Pipe commands;
  Pipe answers;
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!showsLog)
    posix_spawn_file_actions_addopen(&streams, STDERR_FILENO, log.c_str(), O_CREAT | O_WRONLY, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&streams, STDERR_FILENO, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&streams, commands.reading.number(), kCommands);
  posix_spawn_file_actions_adddup2(&streams, answers.writing.number(), kAnswers);
  // In a group of its own, Ctrl-C does not reach it, and so cannot look like a fault of Spark's.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error = posix_spawn(&id_, words.front().c_str(), &streams, &attributes, pointersTo(words).data(),
                                pointersTo(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot start " + rt::printable(words.front()));

  channel_ = std::make_unique<rt::Channel>(std::move(answers.reading), std::move(commands.writing), [log] {
    throw rt::JobError("Spark has stopped" + lastWordsIn(log) +
                       "\nhelp: `--conf spark.log.level=INFO` shows all of its log");
  });
}

SparkProcess::~SparkProcess() {
  channel_.reset();
  while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void SparkProcess::cancel() const { kill(-id_, SIGTERM); }

}  // namespace millrace::submit
