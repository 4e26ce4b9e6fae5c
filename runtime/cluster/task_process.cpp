// A task as a process of its own, on an executor.

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "runtime/abi/exit_status.h"
#include "runtime/cluster/hadoop_link.h"
#include "runtime/cluster/task.h"
#include "runtime/cluster/wire.h"
#include "runtime/exec/console.h"
#include "runtime/exec/run_job.h"

namespace millrace::rt {
namespace {

class ExecutorLink final : public TaskLink {
 public:
  explicit ExecutorLink(Channel& channel) : channel_(channel) {}

  Frame next() override {
    const std::scoped_lock lock(channel_.mutex);
    channel_.send({.kind = Frame::Kind::Next});
    return channel_.receive();
  }

  void send(const Frame& frame) override {
    const std::scoped_lock lock(channel_.mutex);
    channel_.send(frame);
  }

 private:
  Channel& channel_;
};

}  // namespace

int serveTask(const Program& program, const JobOptions& options) {
  // An executor that died before this has closed the pipes.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  Channel channel(FileDescriptor::duplicate(STDIN_FILENO), FileDescriptor::duplicate(STDOUT_FILENO),
                  [] { _exit(kFailedJob); });
  // An `extern fn` may use either.
  dup2(FileDescriptor::open("/dev/null", O_RDONLY).number(), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  const HadoopLink files(channel);
  ExecutorLink link(channel);
  try {
    runAsJob(options, [&] {
      const Report report = runTask(program, options, link);
      if (report.failure) printToStandardError(report.failure->message + "\n");
      const std::string bytes = wire::encode(report);
      link.send({.kind = Frame::Kind::Report, .index = report.failure ? 1 : 0, .piece = {.bytes = bytes}});
      channel.flush();
    });
    return 0;
  } catch (const std::exception& error) {
    printToStandardError(std::string(error.what()) + "\n");
    return kFailedJob;
  }
}

}  // namespace millrace::rt
