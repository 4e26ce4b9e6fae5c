#pragma once

// A folder and pipes for tests to work with.

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>
#include <thread>
#include <tuple>

#include "runtime/abi/error.h"
#include "runtime/storage/file_descriptor.h"

namespace millrace::rt {

/// Runs each test in an empty current folder.
class ScratchTest : public testing::Test {
 protected:
  void SetUp() override {
    // As a job does.
    std::ignore = std::signal(SIGPIPE, SIG_IGN);
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
    std::filesystem::current_path(folder_);
  }

  void TearDown() override {
    std::filesystem::current_path(previous_);
    std::filesystem::remove_all(folder_);
  }

 private:
  std::filesystem::path previous_ = std::filesystem::current_path();
  std::string folder_ = std::filesystem::temp_directory_path() / "millrace-test-XXXXXX";
};

inline void writeFile(const std::filesystem::path& path, std::string_view bytes) {
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path());
  // Truncating a file makes ext4 wait for the disk.
  std::filesystem::remove(path);
  std::ofstream(path, std::ios::binary) << bytes;
}

inline std::string readFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline std::set<std::string> listFolder(const std::string& folder = ".") {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) names.insert(entry.path().filename());
  return names;
}

/// The message of the JobError that `action` throws.
template <typename Action>
std::string errorOf(const Action& action) {
  try {
    action();
  } catch (const JobError& error) {
    return error.what();
  }
  return "no error";
}

struct PipeEnds {
  PipeEnds() {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
    reading = FileDescriptor(ends[0]);
    writing = FileDescriptor(ends[1]);
  }
  [[nodiscard]] std::string path() const { return "/dev/fd/" + std::to_string(reading.number()); }

  FileDescriptor reading;
  FileDescriptor writing;
};

/// A pipe that gives `bytes` and ends. Whatever opened it must be closed before it is destroyed.
class FedPipe {
 public:
  explicit FedPipe(std::string bytes)
      : writer_([bytes = std::move(bytes), end = std::move(ends_.writing)] mutable {
          std::ignore = end.writeAll(bytes);
          end.close();
        }) {}
  FedPipe(const FedPipe&) = delete;
  FedPipe& operator=(const FedPipe&) = delete;
  ~FedPipe() { ends_.reading.close(); }

  [[nodiscard]] std::string path() const { return ends_.path(); }

 private:
  PipeEnds ends_;
  std::jthread writer_;
};

/// Puts a file in the place of a standard descriptor for a while.
class Redirection {
 public:
  Redirection(int number, const FileDescriptor& file) : number_(number), saved_(FileDescriptor::duplicate(number)) {
    std::ignore = std::fflush(stdout);
    dup2(file.number(), number);
  }
  Redirection(const Redirection&) = delete;
  Redirection& operator=(const Redirection&) = delete;
  ~Redirection() { dup2(saved_.number(), number_); }

 private:
  int number_;
  FileDescriptor saved_;
};

}  // namespace millrace::rt
