#include "runtime/storage/staging.h"

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "runtime/storage/input_files.h"
#include "tests/storage/scratch.h"

namespace millrace::rt {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using StagingTest = ScratchTest;
using StagingDeathTest = ScratchTest;

void stage(Staging& staging, const std::string& path, std::string_view bytes) {
  const auto output = staging.create(path);
  output->write(bytes);
  output->finish();
}

/// Stages more files than can be open at once.
constexpr int kManyFiles = 100;
void stageMany(Staging& staging) {
  const rlimit limit{.rlim_cur = 40, .rlim_max = 40};
  setrlimit(RLIMIT_NOFILE, &limit);
  for (int i = 0; i < kManyFiles; ++i) stage(staging, std::to_string(i), std::to_string(i));
}

TEST_F(StagingTest, OutputsAppearTogetherAtCommit) {
  writeFile("a", "old");
  Staging staging;
  stage(staging, "a", "first");
  stage(staging, "./a", "last");
  stage(staging, "b", "");
  staging.create("unfinished")->write("x");
  EXPECT_EQ(readFile("a"), "old");
  EXPECT_FALSE(fs::exists("b"));
  staging.commit();
  EXPECT_EQ(readFile("a"), "last");
  EXPECT_THAT(listFolder(), ElementsAre("a", "b"));
}

TEST_F(StagingTest, AFailedCommitChangesNothing) {
  writeFile("a", "old");
  {
    Staging staging;
    stage(staging, "a", "new");
    stage(staging, "b", "new");
    fs::create_directory("b");
    EXPECT_THAT(errorOf([&] { staging.commit(); }), HasSubstr("cannot write b"));
  }
  EXPECT_EQ(readFile("a"), "old");
  EXPECT_THAT(listFolder(), ElementsAre("a", "b"));
}

TEST_F(StagingTest, KeepsLinksAndPermissions) {
  writeFile("real/a", "old");
  fs::permissions("real/a", fs::perms{0640});
  fs::create_symlink("real/a", "link");
  fs::create_symlink("real/new", "broken");
  Staging staging;
  stage(staging, "link", "1");
  stage(staging, "broken", "2");
  staging.commit();
  EXPECT_TRUE(fs::is_symlink("link") && fs::is_symlink("broken"));
  EXPECT_EQ(readFile("real/a") + readFile("real/new"), "12");
  EXPECT_EQ(fs::status("real/a").permissions(), fs::perms{0640});
}

TEST_F(StagingTest, RefusesImpossibleTargetsAtOnce) {
  fs::create_directory("folder");
  fs::create_symlink("loop", "loop");
  Staging staging;
  const auto error = [&](const std::string& path) { return errorOf([&] { std::ignore = staging.create(path); }); };
  EXPECT_THAT(error("missing/a"), HasSubstr("missing/a: its folder does not exist"));
  EXPECT_THAT(error("folder"), HasSubstr("it is a folder"));
  EXPECT_THAT(error("new/"), HasSubstr("names a folder"));
  EXPECT_THAT(error("loop"), HasSubstr("symbolic links"));
  EXPECT_THAT(error(""), HasSubstr("not a file name"));
  EXPECT_THAT(error(std::string(300, 'n')), HasSubstr("too long"));
}

TEST_F(StagingTest, WritesPipesDirectly) {
  ASSERT_EQ(mkfifo("fifo", 0600), 0);
  std::string received;
  std::jthread reader([&] { received = readFile("fifo"); });
  Staging staging;
  stage(staging, "fifo", "rows");
  reader.join();
  staging.commit();
  EXPECT_EQ(received, "rows");
  EXPECT_TRUE(fs::is_fifo("fifo"));
}

TEST_F(StagingTest, AppendsToRedirectedStandardOutput) {
  writeFile("log", "0");
  {
    const Redirection redirection(STDOUT_FILENO, FileDescriptor::open("log", O_WRONLY | O_APPEND));
    Staging staging;
    stage(staging, "-", "1");
    stage(staging, "/dev/stdout", "2");
  }
  EXPECT_EQ(readFile("log"), "012");
}

TEST_F(StagingTest, AClosedStandardOutputIsNotAnError) {
  Staging staging;
  std::unique_ptr<Output> output;
  {
    const Redirection redirection(STDOUT_FILENO, PipeEnds().writing);
    output = staging.create("-");
  }
  EXPECT_THROW(output->write("x"), OutputClosed);
}

TEST_F(StagingTest, AFailedWriteNamesItsPath) {
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  rlimit previous{};
  getrlimit(RLIMIT_FSIZE, &previous);
  const rlimit tiny{.rlim_cur = 4, .rlim_max = previous.rlim_max};
  Staging staging;
  setrlimit(RLIMIT_FSIZE, &tiny);
  const std::string error = errorOf([&] { stage(staging, "out.csv", "too many bytes"); });
  setrlimit(RLIMIT_FSIZE, &previous);
  EXPECT_EQ(error, "cannot write out.csv: File too large");
  EXPECT_THAT(listFolder(), ElementsAre());
}

TEST_F(StagingDeathTest, StagesMoreFilesThanCanBeOpen) {
  const auto job = [] {
    Staging staging;
    stageMany(staging);
    Pipes pipes("");
    std::array<char, 8> bytes{};
    const std::size_t size = InputFiles({"99"}, {}, staging, pipes).open(0)->read(0, bytes);
    staging.commit();
    _exit(std::string_view(bytes.data(), size) == "99" ? 0 : 1);
  };
  EXPECT_EXIT(job(), testing::ExitedWithCode(0), "");
  EXPECT_EQ(listFolder().size(), kManyFiles);
  EXPECT_EQ(readFile("99"), "99");
}

TEST_F(StagingDeathTest, AnInterruptLeavesNothing) {
  const auto job = [] {
    std::ignore = std::signal(SIGINT, [](int) {
      abandonStagedFiles();
      _exit(130);
    });
    Staging staging;
    stageMany(staging);
    if (!listFolder().empty()) std::ignore = std::raise(SIGINT);
  };
  EXPECT_EXIT(job(), testing::ExitedWithCode(130), "");
  EXPECT_THAT(listFolder(), ElementsAre());
}

TEST_F(StagingDeathTest, AKillLeavesNothing) {
  if (!FileDescriptor::open(".", O_TMPFILE | O_RDWR, 0600).isOpen()) GTEST_SKIP() << "no O_TMPFILE here";
  const auto job = [] {
    Staging staging;
    stage(staging, "a", "new");
    _exit(137);
  };
  EXPECT_EXIT(job(), testing::ExitedWithCode(137), "");
  EXPECT_THAT(listFolder(), ElementsAre());
}

}  // namespace
}  // namespace millrace::rt
