#include <gtest/gtest.h>

#include <random>

#include "runtime/formats/csv_writer.h"
#include "runtime/formats/table_printer.h"

namespace millrace::rt {
namespace {

std::string referenceField(const std::string& text, char separator, bool quoteEmpty) {
  if (text.empty() ? !quoteEmpty : text.find_first_of({separator, '"', '\n', '\r'}) == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

TEST(CsvWriter, QuotesOnlyWhereNeeded) {
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  for (int round = 0; round < 20'000; ++round) {
    std::string text(random() % 100, 'x');
    for (auto count = random() % 3; count > 0 && !text.empty(); --count)
      text[random() % text.size()] = ",\t\"\n\r \xC3"[random() % 7];
    const char separator = random() % 2 == 0 ? ',' : '\t';
    const bool quoteEmpty = random() % 2 == 0;
    const std::string padded = text + std::string(kPadding, "x,"[random() % 2]);
    std::string out((2 * text.size()) + 2 + kPadding, '\0');
    char* end = rt_csv_write_text(out.data(), {.data = padded.data(), .size = static_cast<std::uint32_t>(text.size())},
                                  separator, quoteEmpty);
    ASSERT_EQ(std::string(out.data(), end), referenceField(text, separator, quoteEmpty));
  }
}

TEST(CsvWriter, NoRowComesOutBlank) {
  using Names = std::vector<std::string>;
  EXPECT_EQ(csvRow(Names{""}, ','), "\"\"\n");
  EXPECT_EQ(csvRow(Names{"", ""}, ','), "\"\",\n");
  EXPECT_EQ(csvRow(Names{"", "", "", ""}, ';'), "\"\";;;\n");
  EXPECT_EQ(csvRow(Names{"", "a"}, ','), ",a\n");
  EXPECT_EQ(csvRow(Names{"a,b", "c"}, ','), "\"a,b\",c\n");
}

TEST(TablePrinter, AlignsByDisplayWidth) {
  TablePrinter printer({{.name = "姓名", .type = "string?"}, {.name = "n", .type = "int?", .alignRight = true}}, 5);
  EXPECT_TRUE(printer.add("张三丰丰丰,1\n\"a\n\"\"\x1b\",12345\n"));
  EXPECT_TRUE(printer.add("\"\",2\n,\n"));
  EXPECT_EQ(printer.render(),
            "姓名            n\n"
            "string?      int?\n"
            "----------  -----\n"
            "张三丰丰丰      1\n"
            "a\\n\"\\x1b    12345\n"
            "                2\n"
            "null         null\n");
}

TEST(TablePrinter, SaysWhenRowsAreLeftOut) {
  TablePrinter printer({{.name = "n", .type = "int?"}}, 2);
  EXPECT_EQ(printer.render(), "n\nint?\n----\n(no rows)\n");
  EXPECT_TRUE(printer.add("1\n\"\"\n"));
  EXPECT_FALSE(printer.add("3\n"));
  EXPECT_EQ(printer.render(), "n\nint?\n----\n1\nnull\n… more rows follow the first 2\n");
}

TEST(TablePrinter, HoldsOnlyOnePage) {
  TablePrinter printer({{.name = "n", .type = "int"}}, TablePrinter::kPageRows + 1);
  std::string page;
  for (std::size_t row = 0; row < TablePrinter::kPageRows; ++row) page += "1\n";
  EXPECT_TRUE(printer.add(page));
  EXPECT_EQ(printer.takeFullPages(), "");
  EXPECT_FALSE(printer.add("12345\n6\n"));
  EXPECT_EQ(printer.takeFullPages(), "n\nint\n---\n" + page + "\n");
  EXPECT_EQ(printer.render(), "n\nint\n-----\n12345\n… more rows follow the first 1001\n");
}

TEST(TablePrinter, CutsLongCells) {
  TablePrinter printer({{.name = "s", .type = "string"}}, 2);
  printer.add(std::string(60, 'a') + "\n" + std::string(58, 'b') + "表表\n");
  EXPECT_TRUE(printer.render().ends_with(std::string(60, 'a') + "\n" + std::string(58, 'b') + "…\n"));
}

}  // namespace
}  // namespace millrace::rt
