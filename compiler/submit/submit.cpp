#include "compiler/submit/submit.h"

#include <sys/stat.h>

#include <format>

#include "compiler/driver/compilation.h"
#include "compiler/submit/spark_process.h"
#include "runtime/cluster/coordinator.h"
#include "runtime/cluster/hadoop_link.h"
#include "runtime/exec/interruption.h"
#include "runtime/storage/leftovers.h"
#include "runtime/storage/pipes.h"

namespace millrace::submit {
namespace {

/// `--threads` and `--memory` are those of each task. The user's own settings come later, and so win.
std::vector<std::string> settingsFor(const Submission& submission, const rt::JobOptions& options) {
  std::vector<std::string> settings;
  if (options.threads) settings.push_back(std::format("spark.task.cpus={}", *options.threads));
  if (options.memory) settings.push_back(std::format("spark.millrace.task.memory={}", *options.memory));
  settings.append_range(submission.settings);
  return settings;
}

/// Spark, and the folder for what it is sent.
class Session {
 public:
  Session(const Submission& submission, const rt::JobOptions& options)
      : process_(SparkHome::find(), makeScratch(options), submission.scriptName, submission.master,
                 settingsFor(submission, options)),
        files_(process_.channel()),
        link_(process_.channel()) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    if (buildCount_ == 0) process_.cancel();
  }

  std::unique_ptr<rt::Distributor> distribute(const Compilation& script) {
    // Spark knows a file by its name, so a job that starts over needs another.
    link_.executable = std::format("{}/millrace-job-{}", scratch_.path(), buildCount_);
    script.build(link_.executable, {rt::Plugin::Mongodb});
    ++buildCount_;
    // A wrong master is found before the job has done anything.
    std::ignore = link_.countSlots();
    return std::make_unique<rt::Coordinator>(link_);
  }

 private:
  std::string makeScratch(const rt::JobOptions& options) {
    const std::string folder = std::filesystem::absolute(rt::Pipes(options.tempDir).tempDir());
    rt::clearLeftovers(folder);
    if (const int error =
            scratch_.take(folder, [](const std::string& path) { return mkdir(path.c_str(), S_IRWXU) == 0; }))
      rt::failTo("write", folder, error);
    return scratch_.path();
  }

  rt::HiddenPath scratch_;
  SparkProcess process_;
  rt::HadoopLink files_;
  rt::SparkLink link_;
  int buildCount_ = 0;
};

}  // namespace

int run(const Submission& submission) {
  rt::handleSignals();
  std::unique_ptr<Session> session;
  // Spark takes seconds to start, so it does that while the script is compiled, which may need its files too.
  const Purpose purpose{.isSubmitted = true, .onOptions = [&](const rt::JobOptions& options) {
                          session = std::make_unique<Session>(submission, options);
                        }};
  Compilation compilation(submission.scriptName, submission.scriptText, submission.scriptFolder,
                          {.words = submission.arguments, .requiresParams = true}, purpose);
  return compilation.orReport(
      [&](Compilation& script) { return script.runWith([&] { return session->distribute(script); }); });
}

}  // namespace millrace::submit
