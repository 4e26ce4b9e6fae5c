#include "runtime/storage/direct_output.h"

#include <fcntl.h>
#include <unistd.h>

#include "runtime/abi/error.h"
#include "runtime/storage/file_descriptor.h"

namespace millrace::rt {
namespace {

class DirectOutput final : public Output {
 public:
  DirectOutput(FileDescriptor file, std::string_view name, bool isStandardOutput = false)
      : file_(std::move(file)), isStandardOutput_(isStandardOutput) {
    if (!file_.isOpen()) failTo("write", name);
    name_ = name;
  }

  void write(std::string_view bytes) override {
    if (file_.writeAll(bytes)) return;
    if (errno == EPIPE && isStandardOutput_) throw OutputClosed();
    failTo("write", name_);
  }

  void finish() override {
    if (!file_.close()) failTo("write", name_);
  }

 private:
  FileDescriptor file_;
  std::string name_;
  bool isStandardOutput_;
};

}  // namespace

std::unique_ptr<Output> openDescriptor(int number, std::string_view name) {
  return std::make_unique<DirectOutput>(FileDescriptor::duplicate(number), name, number == STDOUT_FILENO);
}

std::unique_ptr<Output> openSpecialFile(const std::string& path) {
  return std::make_unique<DirectOutput>(FileDescriptor::open(path, O_WRONLY), path);
}

}  // namespace millrace::rt
