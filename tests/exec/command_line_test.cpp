#include "runtime/exec/command_line.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "runtime/abi/job_options.h"

namespace millrace::rt {
namespace {

using testing::HasSubstr;
using Words = std::vector<const char*>;

constexpr std::array<Param, 5> kParams = {{
    {.name = "input", .help = "Text to count", .defaultText = nullptr, .kind = ParamKind::String},
    {.name = "top_n", .help = "", .defaultText = "10", .kind = ParamKind::Int},
    {.name = "x", .help = "", .defaultText = "0.5", .kind = ParamKind::Float},
    {.name = "exact", .help = "", .defaultText = "false", .kind = ParamKind::Bool},
    {.name = "姓名, full", .help = "", .defaultText = "\"\"", .kind = ParamKind::String},
}};

std::expected<JobOptions, int> parse(Words words) {
  words.insert(words.begin(), "job");
  const Program program = {.scriptName = "job.mr", .params = kParams.data(), .paramCount = kParams.size()};
  return parseCommandLine(program, static_cast<int>(words.size()), words.data());
}

std::optional<ParamValue> valueOf(std::size_t param, Words words) {
  words.insert(words.end(), {"--input", "a"});
  return parse(words).value().params[param];
}

std::string complaintAbout(const Words& words) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(parse(words).error_or(-1), 2);
  return testing::internal::GetCapturedStderr();
}

TEST(CommandLine, TextComesThroughUnchanged) {
  for (const std::string text :
       {"-", "-5", "", "--help", "a=b", "[a,b]", "[[aa]]", "[[a]]", "{}", "%%", " 'é' ", "--"}) {
    EXPECT_EQ(parse({"--input", text.c_str()}).value().params[0], ParamValue(text));
    EXPECT_EQ(parse({("--input=" + text).c_str(), "--quiet"}).value().params[0], ParamValue(text));
  }
  EXPECT_EQ(valueOf(4, {"--姓名--full", "李"}), ParamValue("李"));
}

TEST(CommandLine, ReadsNumbersAndFlags) {
  EXPECT_EQ(valueOf(1, {}), std::nullopt);
  EXPECT_EQ(valueOf(1, {"--top_n", "010"}), ParamValue(std::int64_t{10}));
  EXPECT_EQ(valueOf(1, {"--top-n", "-5"}), ParamValue(std::int64_t{-5}));
  EXPECT_EQ(valueOf(2, {"--x", "-2.5e3"}), ParamValue(-2500.0));
  EXPECT_EQ(valueOf(3, {"--exact"}), ParamValue(true));
  EXPECT_EQ(valueOf(3, {"--exact", "false"}), ParamValue(false));
  EXPECT_EQ(valueOf(3, {"--exact=true"}), ParamValue(true));
}

TEST(CommandLine, ReadsTheOptionsOfEveryJob) {
  const JobOptions options = parse({"--threads", "8", "--quiet", "--temp-dir=/scratch", "--input", "a"}).value();
  EXPECT_EQ(options.threads, 8);
  EXPECT_TRUE(options.quiet);
  EXPECT_EQ(options.tempDir, "/scratch");
  EXPECT_EQ(ownerOfOption("temp_dir", /*isSubmitted=*/false), "every job");
  EXPECT_EQ(ownerOfOption("input", /*isSubmitted=*/true), "");
}

TEST(CommandLine, NamesWhatIsWrong) {
  EXPECT_THAT(complaintAbout({}), HasSubstr("--input is required"));
  EXPECT_THAT(complaintAbout({"--input"}), HasSubstr("--input needs a value"));
  EXPECT_THAT(complaintAbout({"--inptu", "a"}), HasSubstr("--inptu"));
  EXPECT_THAT(complaintAbout({"--input", "a", "b.txt"}), HasSubstr("b.txt"));
  EXPECT_THAT(complaintAbout({"--input", "a", "--input", "b"}), HasSubstr("--input is given more than once"));
  EXPECT_THAT(complaintAbout({"--input", "\xff"}), HasSubstr("UTF-8"));
  EXPECT_THAT(complaintAbout({"--input", "a", "--x", "1e999"}), HasSubstr("1e999"));
  for (const char* text : {"", "yes", "1"}) {
    EXPECT_THAT(complaintAbout({"--input", "a", "--exact", text}), HasSubstr("true or false")) << text;
  }
  for (const char* text : {"", "0x10", "1.0", " 1", "+-1", "9223372036854775808"}) {
    EXPECT_THAT(complaintAbout({"--input", "a", "--top-n", text}), HasSubstr("whole number")) << text;
  }
  for (const char* text : {"0", "-1", "1025", "many"}) {
    EXPECT_THAT(complaintAbout({"--input", "a", "--threads", text}), HasSubstr("1 to 1024")) << text;
  }
}

TEST(CommandLine, HelpNeedsNoParameters) {
  testing::internal::CaptureStdout();
  EXPECT_EQ(parse({"--help"}).error_or(-1), 0);
  const std::string help = testing::internal::GetCapturedStdout();
  EXPECT_THAT(help, HasSubstr("Text to count (required)"));
  EXPECT_THAT(help, HasSubstr("(default: 10)"));
  EXPECT_EQ(help.find("Text to count"), help.rfind("Text to count"));
}

}  // namespace
}  // namespace millrace::rt
