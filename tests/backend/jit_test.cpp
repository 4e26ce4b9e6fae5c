#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <array>
#include <stdexcept>
#include <string>
#include <vector>

#include "compiler/backend/backend.h"
#include "runtime/memory/large_stack.h"
#include "tests/backend/ir.h"

namespace millrace::backend {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Sums the numbers below 100 in a variable, in a function with `attributes`.
std::string irOfSum(const std::string& attributes) {
  return optimizedIr(unitOf("define internal void @script(ptr %task) " + attributes + R"( {
    entry:
      %sum = alloca i64
      store i64 0, ptr %sum
      br label %loop
    loop:
      %i = phi i64 [0, %entry], [%next, %loop]
      %old = load i64, ptr %sum
      %new = add i64 %old, %i
      store i64 %new, ptr %sum
      %next = add i64 %i, 1
      %more = icmp slt i64 %next, 100
      br i1 %more, label %loop, label %done
    done:
      %size = call i64 @rt_list_size(ptr %task)
      %total = add i64 %new, %size
      store i64 %total, ptr %task
      ret void
    })",
                            {"rt_list_size"}));
}

TEST(Optimizer, InlinesHelpersAndSolvesLoops) {
  const std::string ir = irOfSum("");
  EXPECT_THAT(ir, HasSubstr("4950"));
  EXPECT_THAT(ir, Not(HasSubstr("@rt_list_size")));
}

TEST(Optimizer, OnlyTidiesColdFunctions) {
  const std::string ir = irOfSum("cold optsize");
  EXPECT_THAT(ir, Not(HasSubstr("4950")));
  EXPECT_THAT(ir, Not(HasSubstr("alloca")));
}

TEST(Optimizer, RefusesMalformedCode) {
  const char* usedBeforeDefined = "define void @script(ptr %task) { %a = add i64 %b, 1 \n %b = add i64 1, 1 ret void }";
  EXPECT_THROW(std::ignore = optimizedIr(unitOf(usedBeforeDefined)), std::logic_error);
}

int run(codegen::Unit unit, std::vector<const char*> arguments) {
  return rt::millrace_run(loadProgram(std::move(unit)), static_cast<int>(arguments.size()), arguments.data());
}

TEST(Jit, ErrorsUnwindThroughGeneratedCode) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  const int status = run(failingUnit(), {"job"});
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("job.mr:1"));
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "hello\n");
  EXPECT_EQ(status, 1);
}

TEST(Jit, RunsOneScriptAfterAnother) {
  const char* empty = "define internal void @script(ptr %task) { ret void }";
  EXPECT_EQ(run(unitOf(empty), {"job"}), 0);
  EXPECT_EQ(run(unitOf(empty), {"job", "--threads", "0"}), 2);
}

TEST(Jit, KeepsAScriptTogetherWhenFreeAddressesAreFarApart) {
  // Only a small mapping fits the hole above this, and a large one goes below it.
  constexpr std::size_t kGap = std::size_t{8} << 30;
  constexpr std::size_t kHole = 1 << 20;
  constexpr std::size_t kLarge = 16 << 20;
  const auto occupy = [](std::size_t size) {
    return static_cast<char*>(mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  };
  char* gap = occupy(kGap + kHole);
  ASSERT_NE(gap, MAP_FAILED);
  munmap(gap + kGap, kHole);
  // Earlier tests leave large holes above it too.
  for (int plugs = 0; plugs < 1000 && occupy(kLarge) > gap;) ++plugs;

  std::string declarations;
  std::string calls;
  for (const std::string name : {"getpid", "getppid", "getpgrp", "getuid", "geteuid", "getgid", "getegid",
                                 "getpagesize", "getdtablesize", "sched_getcpu", "sched_yield", "rand"}) {
    declarations += "declare i32 @" + name + "()\n";
    calls += "call i32 @" + name + "()\n";
  }
  const std::string script = declarations + "define internal void @script(ptr %task) {\n" + calls + "ret void }\n";
  // One of these leaves too little of its last page for the addresses of those functions.
  for (std::size_t spare = 0; spare <= 128; spare += 32) {
    const std::string data = "@data = global [" + std::to_string(kLarge - spare) + " x i8] zeroinitializer";
    EXPECT_EQ(run(unitOf(script + data), {"job"}), 0);
  }
  munmap(gap, kGap);
}

TEST(LargeStack, HoldsMoreThanAnOrdinaryThread) {
  const auto work = [] {
    std::array<volatile char, 32 << 20> frame;
    frame.front() = 1;
    throw std::range_error("reached");
  };
  EXPECT_THROW(rt::runOnLargeStack(work), std::range_error);
}

}  // namespace
}  // namespace millrace::backend
