#include <gmock/gmock.h>

#include "runtime/formats/record_index.h"
#include "runtime/formats/text_scan.h"
#include "tests/formats/read_table.h"
#include "tests/storage/scratch.h"

namespace millrace::rt {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using CsvSourceTest = ScratchTest;

ReadPlan planFor(const std::vector<std::string>& names, const ReadOptions& options = {}) {
  ReadPlan plan{.options = options};
  for (const std::string& name : names) plan.columns.push_back({.name = name, .isUsed = true});
  return plan;
}

/// The rows, and then any error.
std::string read(std::string_view text, const ReadPlan& plan) {
  writeFile("t.csv", text);
  const ReadResult result = readTable({"t.csv"}, plan);
  return result.rows + result.error;
}

TEST_F(CsvSourceTest, BindsColumnsInEachFileAnew) {
  writeFile("1.csv", "\xEF\xBB\xBFid,été\n1,a\n");
  writeFile("2.TSV", "extra\t\" ÉTÉ \"\tID\r\nx\tb,c\t2");
  writeFile("3.csv", "");
  writeFile("4.csv", "ID,été,id\nno,d,3\n");
  writeFile("5.csv", "id,été");
  EXPECT_EQ(readTable({"*"}, planFor({"id", "été"})).rows, "[1][a]\n[2][b,c]\n[3][d]\n");
}

TEST_F(CsvSourceTest, ExplainsAHeaderThatDoesNotFit) {
  EXPECT_EQ(read("\na,b\n", planFor({"c"})), "t.csv, line 2: there is no column `c`; the header has \"a\", \"b\"");
  EXPECT_THAT(read("a;b\n", planFor({"a"}, {.separator = ','})), HasSubstr("sep=\";\""));
  EXPECT_THAT(read("a\tb\n", planFor({"a"}, {.separator = ','})), HasSubstr("sep=\"\\t\""));
  EXPECT_THAT(read("\"a\";\"b\"\n", planFor({"a"}, {.separator = ','})), HasSubstr("sep=\";\""));
  EXPECT_THAT(read("a,b,a\n", planFor({"a"})), HasSubstr("could be column 1 (\"a\") or column 3 (\"a\")"));
  EXPECT_THAT(read("ab,Ab\n", planFor({"AB"})), HasSubstr("could be column 1"));
  EXPECT_THAT(read("a\n", planFor({"A", "a"})), HasSubstr("there is no column `A`"));
  EXPECT_EQ(read("a,b,a\n1,2,3\n", planFor({"b"})), "[2]\n");
  EXPECT_THAT(read(std::string(1'000'000, ',') + "a\n", planFor({"a"})), HasSubstr("the limit is 1000000"));
}

TEST_F(CsvSourceTest, FindsTheSeparatorByTheColumns) {
  for (const char* text :
       {"a;b\n1,5;2\n", "a\tb\n1,5\t2\n", "\"a\"|\"b\"\n1,5|2\n", "sep=;\na;b\n1,5;2\n", "Title\n\na;b\n1,5;2\n"})
    EXPECT_EQ(read(text, planFor({"a"})), "[1,5]\n") << text;
}

TEST_F(CsvSourceTest, SkipsLinesWhateverTheyHold) {
  const ReadPlan plan = planFor({"a"}, {.skip = 2});
  EXPECT_THAT(read("\"title\n\xFF\na\n1\n2,3\n", plan), testing::StartsWith("[1]\nt.csv, line 5, column 2"));
  EXPECT_EQ(read("only one", plan), "");
}

TEST_F(CsvSourceTest, NamesTheLineAndColumn) {
  EXPECT_EQ(read("a,b\n\"1\n\",2\n3\n", planFor({"b"})),
            "[2]\nt.csv, line 4, column 2 (\"b\"): the row has 1 field, but the header has 2: \"3\"");
  const FedPipe pipe("a\n\xFF\n");
  const Redirection redirection(STDIN_FILENO, FileDescriptor::open(pipe.path(), O_RDONLY));
  EXPECT_THAT(readTable({"-"}, planFor({"a"})).error,
              AllOf(HasSubstr("standard input, line 2, column 1"), HasSubstr("\\xff"), HasSubstr("encoding=")));
}

TEST_F(CsvSourceTest, RefusesWhatItWouldMisread) {
  const ReadPlan plan = planFor({"a"});
  EXPECT_THAT(read("\xFF\xFE\x61", plan), HasSubstr("UTF-16"));
  EXPECT_EQ(read("a\r1\r2\r", plan), "[1]\n[2]\n");
  EXPECT_THAT(read("a\r1\r2\r", {}), HasSubstr("carriage return"));
  EXPECT_THAT(read("a\n1\r2\n", plan), HasSubstr("carriage return"));
  EXPECT_THAT(read("a\n", planFor({"a"}, {.separator = '"'})), HasSubstr("cannot be the separator"));
  writeFile("t.jsonl", "{}");
  writeFile("t.csv.GZ", "x");

  EXPECT_EQ(readTable({"t.jsonl"}, {}).rows, "[{}]\n");
  EXPECT_THAT(readTable({"t.csv.GZ"}, {}).error, HasSubstr("gzip"));
}

TEST_F(CsvSourceTest, ReadsRecordsOfManyMorsels) {
  const std::string value(3 << 20, '\n');
  const std::string text = "a,b\n1,\"" + value + "\"\n2,x\n";
  ReadPlan plan = planFor({"a", "b"});
  plan.threads = 4;
  const std::string expected = "[1][" + value + "]\n[2][x]\n";
  EXPECT_TRUE(read(text, plan) == expected);
  EXPECT_TRUE(readTable({FedPipe(text).path()}, plan).rows == expected);
}

TEST_F(CsvSourceTest, RefusesARecordPastTheLimit) {
  writeFile("t.csv", "a\n1\n\"");
  std::filesystem::resize_file("t.csv", std::uintmax_t{16} * kMaxRecordBytes);
  EXPECT_THAT(readTable({"t.csv"}, planFor({"a"})).error, AllOf(HasSubstr("line 3"), HasSubstr("256 MiB")));
}

TEST_F(CsvSourceTest, RowsFlowWhileAPipeStaysOpen) {
  const PipeEnds pipe;
  ASSERT_TRUE(pipe.writing.writeAll("a\n1\n2\n"));
  ReadPlan plan = planFor({"a"});
  plan.stopsAfterFirstMorsel = true;
  EXPECT_EQ(readTable({pipe.path()}, plan).rows, "[1]\n[2]\n");
}

TEST(GuessRecordStart, TellsQuotedNewlinesFromOthers) {
  const auto guess = [](const std::string& text) {
    const std::string padded = "\n" + text + std::string(kPadding, '"');
    const auto end = static_cast<std::uint32_t>(1 + text.size());
    return text.substr(guessRecordStart({.separator = ',', .quote = '"'}, padded.data(), 1, end) - 1, 2);
  };
  EXPECT_EQ(guess("ok,1\n2,\"a\nb\"\n"), "ok");
  EXPECT_EQ(guess("ok,5\" disk\n2,\"a\nb\"\n"), "ok");
  EXPECT_EQ(guess("no,1\nend\"\nok,\"a\"\n"), "ok");
  EXPECT_EQ(guess("no,\"\"b\"\"\n\"\nok,\"a\"\n"), "ok");
  EXPECT_EQ(guess("\"\nok,\"a\"\n"), "ok");
}

TEST(BadField, SuggestsAFix) {
  using enum Shape::Kind;
  const auto message = [](const std::string& value, Shape::Kind kind, bool isOptional = false) {
    const std::string padded = value + std::string(kPadding, ' ');
    const std::string column = pack({.kind = kind, .isOptional = isOptional, .name = "n"});
    return errorOf([&] { rt_bad_field(borrowed({padded.data(), value.size()}), borrowed(column)); });
  };
  EXPECT_THAT(message("12x", Int), testing::StartsWith("column `n` holds \"12x\", which is not an int\n"));
  EXPECT_THAT(message("", Float), HasSubstr("`n: float?`"));
  EXPECT_THAT(message("NA", Int), HasSubstr("null=[\"NA\"] and declare it `n: int?`"));
  EXPECT_THAT(message("1.5", Int, true), HasSubstr("`n: float?`"));
  EXPECT_THAT(message("99999999999999999999", Int), HasSubstr("64 bits"));
  EXPECT_THAT(message("yes", Bool), HasSubstr("`true` or `false`"));
}

}  // namespace
}  // namespace millrace::rt
