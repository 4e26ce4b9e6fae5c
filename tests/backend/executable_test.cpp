#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>

#include "compiler/backend/backend.h"
#include "runtime/memory/sanitizer.h"
#include "tests/backend/ir.h"

namespace millrace::backend {
namespace {

namespace fs = std::filesystem;
using testing::EndsWith;
using testing::HasSubstr;

/// Each test runs in a new folder that holds `job`, which prints "hello".
class Executable : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = testing::TempDir() + "millrace-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder_ = pattern;
    buildExecutable(unitOf(R"(
      declare double @pow(double, double)
      define internal void @script(ptr %task) uwtable {
        %printed = call i32 @puts(ptr @hello)
        %base = sitofp i32 %printed to double
        %power = call double @pow(double %base, double %base)
        ret void
      })"),
                    path("job"));
  }

  void TearDown() override { fs::remove_all(folder_); }

  [[nodiscard]] fs::path path(const std::string& name) const { return folder_ / name; }

  /// All that `commands` print. In them, `cached` runs a program with nothing in its environment but a cache.
  [[nodiscard]] std::string shell(const std::string& commands) const {
    const std::string script = "exec 2>&1; cd '" + folder_.string() +
                               R"('; cached() { env -i XDG_CACHE_HOME="$PWD/cache" "$@"; }; )" + commands;
    FILE* pipe = popen(script.c_str(), "r");  // NOLINT(bugprone-command-processor)
    std::string printed;
    for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) printed += static_cast<char>(c);
    pclose(pipe);
    return printed;
  }

 private:
  fs::path folder_;
};

TEST_F(Executable, RunsWithoutAnEnvironment) { EXPECT_EQ(shell("env -i ./job <&-; echo $?; ls"), "hello\n0\njob\n"); }

TEST_F(Executable, LooksForNoLibraryWhereItWasBuilt) {
  if (rt::kIsSanitized) GTEST_SKIP() << "a sanitized job uses the toolchain's libraries";
  EXPECT_EQ(shell("cached LD_DEBUG=libs ./job 2>&1 | grep -e '^hello' -e PATH -e toolchain"), "hello\n");
}

TEST_F(Executable, UnpacksOnceIntoAPrivateFolder) {
  EXPECT_EQ(shell("env -i HOME=$PWD ./job; stat -c %a .cache/millrace; ls .cache/millrace | grep -c job-"),
            "hello\n700\n1\n");
  EXPECT_EQ(shell("ls -i .cache/millrace >first; env -i HOME=$PWD ./job; ls -i .cache/millrace | diff first -"),
            "hello\n");
}

TEST_F(Executable, FirstRunsMayOverlap) {
  EXPECT_EQ(shell("for i in 1 2 3 4 5 6 7 8; do cached ./job & done | grep -c hello"), "8\n");
}

TEST_F(Executable, MendsADamagedCache) {
  EXPECT_EQ(shell("cached ./job; cp -r cache good; truncate -s 5000 cache/millrace/*lib*;"
                  "printf oops | dd of=$(echo cache/millrace/*job*) conv=notrunc status=none;"
                  "cached ./job; diff -r good cache"),
            "hello\nhello\n");
}

TEST_F(Executable, AvoidsACacheThatOthersCanChange) {
  EXPECT_EQ(shell("mkdir -m 777 cache; cached ./job; ls cache"), "hello\n");
  EXPECT_EQ(shell("chmod 755 cache; mkdir -m 1777 cache/millrace; cached ./job; ls cache/millrace"), "hello\n");
}

TEST_F(Executable, SaysWhenItIsIncomplete) {
  const std::string printed = shell("truncate -s -1 job; ./job; echo $?");
  EXPECT_THAT(printed, HasSubstr("incomplete"));
  EXPECT_THAT(printed, EndsWith("\n1\n"));
}

TEST_F(Executable, ErrorsUnwindThroughGeneratedCode) {
  buildExecutable(failingUnit(), path("job"));
  EXPECT_EQ(shell("env -i ./job 2>errors; echo $?; grep -c job.mr:1 errors"), "hello\n1\n1\n");
}

TEST_F(Executable, IsWrittenOnlyWhereAFileCanBe) {
  fs::create_directory(path("folder"));
  EXPECT_THROW(buildExecutable(failingUnit(), path("folder")), std::runtime_error);
  EXPECT_THROW(buildExecutable(failingUnit(), path("absent/job")), std::runtime_error);
  EXPECT_EQ(shell("ls"), "folder\njob\n");
}

}  // namespace
}  // namespace millrace::backend
