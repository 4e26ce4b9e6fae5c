// Holds the CSV and line sources to parsers that take a byte at a time, however the input is split and shared out.

#include <gmock/gmock.h>
#include <simdutf.h>

#include <algorithm>
#include <random>

#include "runtime/formats/text_scan.h"
#include "tests/formats/read_table.h"
#include "tests/storage/scratch.h"

namespace millrace::rt {
namespace {

using testing::HasSubstr;

struct Expected {
  std::string rows;
  /// What the error must hold, if there is one.
  std::string place;
  std::string fact;
};

struct Field {
  std::string text;
  bool isQuoted = false;
};

class ReferenceCsv {
 public:
  ReferenceCsv(std::string text, const ReadPlan& plan) : text_(std::move(text)), plan_(plan) {
    if (!text_.empty() && !text_.ends_with('\n')) text_ += '\n';
  }

  Expected run() && {
    bool needsHeader = plan_.options.hasHeader;
    while (at_ < text_.size() && expected_.fact.empty()) {
      line_ = nextLine_;
      const std::vector<Field> fields = readRecord();
      const bool isBlank = std::ranges::all_of(fields, [](const Field& f) { return f.text.empty() && !f.isQuoted; });
      const bool isSpaces = fields.size() == 1 && plan_.columns.size() != 1 && !fields[0].isQuoted &&
                            fields[0].text.find_first_not_of(" \t") == std::string::npos;
      if (expected_.fact.empty() && !isBlank && !isSpaces && !std::exchange(needsHeader, false)) addRow(fields);
    }
    return std::move(expected_);
  }

 private:
  void fail(std::size_t field, const std::string& fact) {
    if (!expected_.fact.empty()) return;
    expected_.place = ", line " + std::to_string(line_) + ", column " + std::to_string(field + 1);
    expected_.fact = fact;
  }

  char next() {
    if (text_[at_] == '\n') ++nextLine_;
    return text_[at_++];
  }

  /// False if it is not closed.
  bool readQuoted(Field& field) {
    field.isQuoted = true;
    while (at_ < text_.size()) {
      const char c = next();
      if (c == plan_.options.quote) {
        if (text_[at_] != c) return true;
        next();
      }
      field.text += c;
    }
    return false;
  }

  std::vector<Field> readRecord() {
    std::vector<Field> fields(1);
    while (expected_.fact.empty()) {
      const char c = next();
      const std::size_t last = fields.size() - 1;
      if (c == '\n') break;
      if (c == plan_.options.separator) {
        fields.emplace_back();
      } else if (c == '\r') {
        if (text_[at_] != '\n') fail(last, "carriage return");
      } else if (fields[last].isQuoted) {
        fail(last, "after the closing quote");
      } else if (c != plan_.options.quote || !fields[last].text.empty()) {
        fields[last].text += c;
      } else if (!readQuoted(fields[last])) {
        fail(last, "never closed");
      }
    }
    return fields;
  }

  void addRow(const std::vector<Field>& fields) {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (!simdutf::validate_utf8(fields[i].text.data(), fields[i].text.size())) fail(i, "invalid UTF-8");
    }
    if (fields.size() != plan_.columns.size())
      fail(std::min(fields.size(), plan_.columns.size()), "has " + std::to_string(fields.size()) + " field");
    if (!expected_.fact.empty()) return;
    std::string row;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const bool isNull = plan_.columns[i].isNullable && !fields[i].isQuoted &&
                          std::ranges::contains(plan_.options.nullSpellings, fields[i].text);
      if (plan_.columns[i].isUsed) row += showField(isNull ? "" : fields[i].text, fields[i].isQuoted);
    }
    if (row == plan_.failingRow) {
      expected_.place = ", line " + std::to_string(line_) + "$";
      expected_.fact = "failing row";
    } else {
      expected_.rows += row + '\n';
    }
  }

  std::string text_;
  const ReadPlan& plan_;
  std::size_t at_ = 0;
  int line_ = 0;
  int nextLine_ = 1;
  Expected expected_;
};

Expected referenceLines(std::string text) {
  Expected expected;
  if (!text.empty() && !text.contains('\n') && text.find('\r') < text.size() - 1)
    return {.place = ", line 1:", .fact = "carriage return"};
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  std::string line;
  int number = 1;
  for (const char c : text) {
    if (c != '\n') {
      line += c;
      continue;
    }
    if (line.ends_with('\r')) line.pop_back();
    if (!simdutf::validate_utf8(line.data(), line.size()))
      return {.rows = expected.rows, .place = ", line " + std::to_string(number) + ":", .fact = "invalid UTF-8"};
    expected.rows += showField(std::exchange(line, {}), false) + '\n';
    ++number;
  }
  return expected;
}

class TextPropertyTest : public ScratchTest {
 protected:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool oneIn(std::size_t odds) { return below(odds) == 0; }

  std::string randomText(const std::vector<std::string>& pieces, std::size_t maxPieces) {
    std::string text;
    for (std::size_t count = below(maxPieces + 1); count > 0; --count) text += pieces[below(pieces.size())];
    return text;
  }

  ReadPlan randomCsvPlan() {
    ReadPlan plan{.options = {.separator = oneIn(4) ? '\t' : ',', .hasHeader = oneIn(2)}};
    if (oneIn(4)) plan.options.quote = oneIn(2) ? std::optional('\'') : std::nullopt;
    if (oneIn(3)) plan.options.nullSpellings = {"NA", "\"x"};
    if (oneIn(4)) plan.failingRow = "[a]";
    for (std::size_t count = 1 + below(4); count > 0; --count)
      plan.columns.push_back({.name = "c" + std::to_string(count), .isNullable = oneIn(2), .isUsed = !oneIn(4)});
    return plan;
  }

  /// Well formed, and each of the features that take the scanner off its fastest path is in only some files.
  std::string randomRows(const ReadPlan& plan) {
    const std::string separator(1, plan.options.separator.value_or(','));
    const std::string quote(1, plan.options.quote.value_or('"'));
    std::vector<std::string> plain = {"a", "7", "NA", " "};
    if (oneIn(2)) plain.emplace_back("é表");
    if (oneIn(3)) plain.insert(plain.end(), {"5" + quote, "b" + quote + quote});
    if (plan.options.quote != '"') plain.emplace_back("\"x");
    const std::vector<std::string> quoted = {"a", "NA", separator, "\n", "\r", "\r\n", quote + quote, "long text"};
    const bool hasQuotes = plan.options.quote && !oneIn(3);
    const bool hasBlankRows = oneIn(3);
    const std::size_t returnsInTwo = below(3);
    std::string text;
    for (std::size_t rows = below(60); rows > 0; --rows) {
      if (hasBlankRows && oneIn(5)) text += randomText({separator}, 5) + (oneIn(2) ? "\n" : "\r\n");
      for (const CsvColumn& column : plan.columns) {
        if (&column != plan.columns.data()) text += separator;
        const std::size_t pieces = oneIn(30) ? 100 : 3;
        text += hasQuotes && oneIn(2) ? quote + randomText(quoted, pieces).append(quote) : randomText(plain, pieces);
      }
      text += below(2) < returnsInTwo ? "\r\n" : "\n";
    }
    return text;
  }

  void damage(std::string& text, std::string_view bytes) {
    for (std::size_t count = oneIn(2) ? 0 : 1 + below(2); count > 0; --count)
      text.replace(below(text.size() + 1), below(2), 1, bytes[below(bytes.size())]);
    if (oneIn(4)) text.resize(text.size() - below(std::min<std::size_t>(text.size(), 6) + 1));
  }

  /// Reads the text in several ways, all of which must give the same message too.
  void check(const std::string& text, ReadPlan plan, const Expected& expected) {
    const std::string bytes = (oneIn(4) ? "\xEF\xBB\xBF" : "") + text;
    writeFile("t", bytes);
    std::set<std::string> messages;
    for (const bool isPiped : {false, false, true}) {
      plan.morselBytes = 1 + below(oneIn(3) ? 2000 : 64);
      plan.threads = oneIn(2) ? 1 : 2 + static_cast<int>(below(7));
      SCOPED_TRACE(testing::Message() << testing::PrintToString(bytes) << ", morsels of " << plan.morselBytes << ", "
                                      << plan.threads << " threads, piped: " << isPiped);
      const ReadResult result = isPiped ? readTable({FedPipe(bytes).path()}, plan) : readTable({"t"}, plan);
      ASSERT_EQ(result.rows, expected.rows) << result.error;
      ASSERT_EQ(result.error.empty(), expected.fact.empty()) << result.error << expected.fact;
      if (expected.fact.empty()) continue;
      ASSERT_THAT(result.error + "$", testing::AllOf(HasSubstr(expected.place), HasSubstr(expected.fact)));
      messages.insert(result.error.substr(result.error.find(", line ")));
    }
    ASSERT_THAT(messages, testing::SizeIs(testing::Le(1)));
  }

 private:
  std::mt19937_64 random_{static_cast<std::uint64_t>(GTEST_FLAG_GET(random_seed))};
};

TEST_F(TextPropertyTest, CsvAgreesWithTheReference) {
  std::set<std::string> facts;
  for (int round = 0; round < 1000 && !HasFailure(); ++round) {
    const ReadPlan plan = randomCsvPlan();
    std::string text = randomRows(plan);
    damage(text, "\"\"',\t\n\r\xFF\xE8x");
    if (plan.options.hasHeader) {
      std::string header = oneIn(4) ? "\n" : "";
      for (const CsvColumn& column : plan.columns) header += column.name + plan.options.separator.value_or(',');
      header.back() = '\n';
      text.insert(0, header);
    }
    // Without any newline, carriage returns end the lines.
    if (!text.contains('\n')) text += '\n';
    const Expected expected = ReferenceCsv(text, plan).run();
    facts.insert(expected.fact);
    check(text, plan, expected);
  }
  EXPECT_THAT(facts, testing::IsSupersetOf({"", "carriage return", "after the closing quote", "never closed",
                                            "invalid UTF-8", "has 1 field", "has 5 field", "failing row"}));
}

TEST_F(TextPropertyTest, EveryBuildOfTheScannerAgrees) {
  for (int round = 0; round < 300; ++round) {
    const ReadPlan plan = randomCsvPlan();
    std::string text = randomRows(plan);
    damage(text, "\"\r\xFF");
    const auto size = static_cast<std::uint32_t>(text.size());
    text.resize(size + kPadding);
    const auto outcome = [&](ScanFunction function) {
      std::vector<std::uint32_t> ends(text.size());
      const Scan scan = function({.separator = plan.options.separator.value_or(','), .quote = plan.options.quote},
                                 {.text = text.data(), .goal = size + 1, .end = size, .fieldEnds = ends.data()});
      ends.resize(scan.fields);
      return std::tuple(ends, scan.stop, scan.stoppedAt, scan.records, scan.quotedNewlines, scan.features.nonAscii);
    };
    for (const ScanFunction function : supportedScans()) ASSERT_EQ(outcome(function), outcome(scanText));
  }
}

TEST_F(TextPropertyTest, LinesAgreeWithTheReference) {
  for (int round = 0; round < 300 && !HasFailure(); ++round) {
    std::vector<std::string> pieces = {"a", "\n", "word ", "\"", ",", std::string(below(200), 'x')};
    if (oneIn(2)) pieces.insert(pieces.end(), {"\r\n", "\r"});
    if (oneIn(2)) pieces.emplace_back("é表");
    std::string text = randomText(pieces, oneIn(3) ? 4 : 100);
    damage(text, "\n\r\xFF");
    check(text, {}, referenceLines(text));
  }
}

}  // namespace
}  // namespace millrace::rt
