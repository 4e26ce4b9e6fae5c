#include "runtime/shuffle/range_shuffle.h"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>

#include "runtime/exec/stage_runner.h"
#include "runtime/shuffle/partition.h"
#include "runtime/spill/spilling_shuffle.h"
#include "tests/shuffle/support.h"

namespace millrace::rt {
namespace {

using namespace std::string_literals;

struct Row {
  std::string group;
  std::string order;
  std::string payload;
};

std::int64_t noGroup(const char* /*key*/) { return 0; }
std::int64_t intGroup(const char* /*key*/) { return 8; }
template <int Columns>
std::int64_t textGroup(const char* key) {
  const char* end = key;
  for (int i = 0; i < Columns; ++i) rt_key_skip_text(end);
  return end - key;
}

struct Shape {
  const char* name;
  GroupKeySize groupKeySize;
  /// The group's key and the sort key of row `i`.
  std::function<Row(Random&, std::int64_t i)> row;
};

std::int64_t anyInt(Random& random) { return static_cast<std::int64_t>(random()); }
std::int64_t intBelow(Random& random, std::size_t limit) { return static_cast<std::int64_t>(below(random, limit)); }
std::string idText(Random& random, std::size_t limit) { return std::to_string(below(random, limit) * 1543); }
Row keyed(std::string group, std::string order = "") { return {std::move(group), std::move(order), ""}; }

const std::vector<Shape>& shapes() {
  static const std::vector<Shape> all{
      {"random ints", intGroup, [](Random& r, auto) { return keyed(intKey(anyInt(r))); }},
      {"ints around zero", intGroup,
       [](Random& r, auto) { return keyed(intKey(intBelow(r, 200) - 100), intKey(intBelow(r, 50), true)); }},
      {"extreme ints", intGroup,
       [](Random& r, auto) {
         const auto extreme = [&] {
           return intKey(std::numeric_limits<std::int64_t>::max() - intBelow(r, 2), r() % 2);
         };
         return keyed(extreme(), extreme());
       }},
      {"sorted", intGroup, [](Random&, auto i) { return keyed(intKey(i / 3)); }},
      {"reversed", intGroup, [](Random&, auto i) { return keyed(intKey(-i / 3)); }},
      {"no key", noGroup, [](Random&, auto) { return keyed(""); }},
      {"one sorted group", noGroup, [](Random& r, auto) { return keyed("", textKey(idText(r, 900), true)); }},
      {"hot key", textGroup<1>, [](Random& r, auto) { return keyed(textKey(r() % 4 ? "500" : idText(r, 500))); }},
      {"hot group", textGroup<1>,
       [](Random& r, auto) {
         return keyed(textKey(r() % 4 ? "500" : idText(r, 500)), intKey(r() % 2 ? 7 : intBelow(r, 1000)));
       }},
      {"shared prefix", textGroup<1>,
       [](Random& r, auto) {
         return keyed(textKey(r() % 300 ? std::string(150, '/') + idText(r, 900) : idText(r, 9)));
       }},
      {"few first columns", textGroup<2>,
       [](Random& r, auto) {
         return keyed(textKey(std::string(5 + (below(r, 4) * 9), 'c')) + textKey(idText(r, 700)), intKey(anyInt(r)));
       }},
      {"escapes", textGroup<1>,
       [](Random& r, auto) {
         return keyed(textKey(randomText(r, below(r, 7), "\0\1\xFF"s)),
                      textKey(randomText(r, below(r, 3), "\0z"s), true));
       }},
      {"staircase", textGroup<1>,
       [](Random& r, auto) { return keyed(textKey(std::string(below(r, 400), 'a') + "~")); }},
      {"sparse differences", textGroup<1>,
       [](Random& r, auto) { return keyed(textKey(randomText(r, 90, std::string(60, 'a') + "^"))); }},
      {"huge keys", textGroup<1>,
       [](Random& r, auto) { return keyed(textKey(std::string(r() % 400 ? 1 : 70'000, '5') + idText(r, 300))); }},
  };
  return all;
}

std::vector<Row> makeRows(const Shape& shape, Random& random, std::size_t count) {
  std::vector<Row> rows;
  for (std::int64_t i = 0; std::cmp_less(i, count); ++i) {
    rows.push_back(shape.row(random, i));
    rows.back().payload = randomText(random, below(random, 40), "\0\x80\xFF"s) + std::to_string(i);
  }
  return rows;
}

std::vector<Piece> toPieces(const std::vector<Row>& rows, std::size_t rowsPerPiece) {
  Task task;
  std::vector<Piece> pieces;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    writeRecord(task, rows[i].group + rows[i].order, rows[i].payload, i % 97 == 0 ? 70'000 : 0);
    if (i % rowsPerPiece == 0 || i + 1 == rows.size()) pieces.append_range(task.output.take());
  }
  return pieces;
}

/// The bytes of each record's key and payload, by group.
using Groups = std::vector<std::vector<std::string>>;

Groups expectedGroups(std::vector<Row> rows) {
  std::ranges::stable_sort(rows, {}, [](const Row& row) { return std::tie(row.group, row.order); });
  Groups groups;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i == 0 || rows[i].group != rows[i - 1].group) groups.emplace_back();
    groups.back().push_back(rows[i].group + rows[i].order + rows[i].payload);
  }
  return groups;
}

struct Shuffled {
  Groups groups;
  std::vector<std::size_t> groupsPerMorsel;
};

/// Writes each record of a view as a payload, with a key that says whether it starts a group.
void markGroups(Task& task, const SortedView& view, GroupKeySize groupKeySize) {
  for (std::int64_t begin = 0, end = 0; begin < rt_sorted_count(view); begin = end) {
    end = rt_group_end(view, begin, groupKeySize(rt_record_key(rt_sorted_record(view, begin))));
    for (std::int64_t i = begin; i < end; ++i) {
      const char* record = rt_sorted_record(view, i);
      writeRecord(task, i == begin ? "first" : "", {rt_record_key(record), rt_record_next(record)});
    }
  }
}

/// With `isGrouped` false, it only sorts, so groups may be cut.
Shuffled shuffle(std::vector<Piece> pieces, GroupKeySize groupKeySize, std::size_t threads, bool isGrouped = true) {
  Shuffled result;
  const auto run = [&](Task& task, const void* view) {
    markGroups(task, *static_cast<const SortedView*>(view), groupKeySize);
  };
  const auto deliver = [&](const MorselOutput& output) {
    const std::size_t before = result.groups.size();
    for (const Piece& piece : output.pieces) {
      for (const char* record = piece.bytes.begin(); record != piece.bytes.end(); record = rt_record_next(record)) {
        if (!partsOf(record).key.empty()) result.groups.emplace_back();
        result.groups.back().emplace_back(rt_record_payload(record), rt_record_next(record));
      }
    }
    result.groupsPerMorsel.push_back(result.groups.size() - before);
    return true;
  };
  onThreads(threads, [&] {
    Workers workers = makeWorkers();
    Pager pager(testing::TempDir());
    SpillingShuffle records(pager, testing::TempDir());
    for (Piece& piece : pieces) records.add(std::move(piece));
    const auto consume = [&](Source& source) {
      runStage(source, workers, {.run = run, .deliver = deliver});
      return true;
    };
    isGrouped ? records.group(groupKeySize, consume) : records.sort(consume);
  });
  return result;
}

using RangeShuffle = TunedTest;

TEST_F(RangeShuffle, EqualsAStableSort) {
  Random random(1);
  const auto pick = [&](std::initializer_list<std::size_t> some) { return some.begin()[below(random, some.size())]; };
  for (const Shape& shape : shapes()) {
    for (const std::size_t count : {0, 1, 2, 7, 40, 70, 300, 1000, 1500, 2000, 2500, 9000}) {
      tuning().rangeBytes = pick({1, 200, 2'000, 20'000, 1'000'000});
      tuning().maxRanges = pick({1, 2, 5, 40, 1024});
      tuning().scatterBytes = pick({3'000, 50'000, 2 << 20});
      tuning().allowBmi2 = random() % 2 == 0;
      const std::vector<Row> rows = makeRows(shape, random, count);
      const Shuffled result = shuffle(toPieces(rows, pick({1, 30, 5000})), shape.groupKeySize, 1 + below(random, 8));
      ASSERT_TRUE(result.groups == expectedGroups(rows)) << shape.name << ", " << count << " rows";
      ASSERT_EQ(std::ranges::count(result.groupsPerMorsel, 0), 0) << shape.name;
    }
  }
}

TEST_F(RangeShuffle, GivesTheSameWhenItSpills) {
  Random random(7);
  const auto pick = [&](std::initializer_list<std::size_t> some) { return some.begin()[below(random, some.size())]; };
  for (const Shape& shape : shapes()) {
    for (const std::size_t count : {1, 40, 300, 1000, 3000}) {
      tuning() = {.rangeBytes = pick({200, 2'000, 20'000}),
                  .scatterBytes = pick({3'000, 2 << 20}),
                  .spillBudget = pick({1, 20'000, 200'000}),
                  .slowDiskBytesPerSecond = random() % 2 == 0 ? 0 : 1e30};
      const std::vector<Row> rows = makeRows(shape, random, count);
      const Groups expected = expectedGroups(rows);
      const auto shuffled = [&](bool isGrouped) {
        return shuffle(toPieces(rows, pick({7, 100})), shape.groupKeySize, 1 + below(random, 4), isGrouped).groups;
      };
      ASSERT_TRUE(shuffled(true) == expected) << shape.name << ", " << count << " rows";
      ASSERT_TRUE(std::ranges::equal(shuffled(false) | std::views::join, expected | std::views::join))
          << shape.name << ", " << count << " rows";
    }
  }
}

TEST_F(RangeShuffle, SortsEveryShapeAsOneRange) {
  Random random(2);
  tuning().maxRanges = 1;
  for (const Shape& shape : shapes()) {
    const std::vector<Row> rows = makeRows(shape, random, 5000);
    EXPECT_TRUE(shuffle(toPieces(rows, 100), shape.groupKeySize, 1).groups == expectedGroups(rows)) << shape.name;
  }
}

TEST_F(RangeShuffle, MorselsDependOnNeitherThreadsNorPieces) {
  Random random(3);
  tuning().rangeBytes = 3000;
  for (const Shape& shape : shapes()) {
    const std::vector<Row> rows = makeRows(shape, random, 2000);
    EXPECT_EQ(shuffle(toPieces(rows, 1000), shape.groupKeySize, 1).groupsPerMorsel,
              shuffle(toPieces(rows, 7), shape.groupKeySize, 5).groupsPerMorsel)
        << shape.name;
  }
}

TEST_F(RangeShuffle, NoRangeThatNeedsSortingIsFarAboveItsShare) {
  Random random(4);
  tuning().rangeBytes = 10'000;
  for (const Shape& shape : shapes()) {
    const Partition partition(toPieces(makeRows(shape, random, 4000), 100), shape.groupKeySize);
    for (const Partition::Range& range : partition.ranges()) {
      if (!range.holdsOneKey) EXPECT_LT(range.bytes, 3 * tuning().rangeBytes) << shape.name;
    }
  }
}

TEST_F(RangeShuffle, WithNoGroupsCutsEvenOneKeyIntoSmallMorsels) {
  Random random(6);
  tuning().rangeBytes = 5'000;
  tuning().scatterBytes = 3'000;
  for (const Shape& shape : shapes()) {
    for (const std::size_t count : {0, 1, 300, 4000}) {
      const std::vector<Row> rows = makeRows(shape, random, count);
      std::vector<std::string> expected;
      for (const auto& group : expectedGroups(rows)) expected.append_range(group);

      std::vector<std::string> sorted;
      const auto source = sortByRange(toPieces(rows, 100));
      for (const auto morsel = source->newMorsel(); morsel->claim();) {
        const auto& view = *static_cast<const SortedView*>(morsel->view());
        ASSERT_TRUE(view.count > 0 && (view.count < 600 || shape.name == "huge keys"s)) << shape.name;
        for (const char* record : std::span(view.records, view.count)) {
          sorted.emplace_back(rt_record_key(record), rt_record_next(record));
        }
      }
      ASSERT_TRUE(sorted == expected) << shape.name << ", " << count << " rows";
    }
  }
}

TEST_F(RangeShuffle, LetsGoOfItsInputOnceScattered) {
  Random random(5);
  tuning().rangeBytes = 1000;
  std::vector<Piece> pieces = toPieces(makeRows(shapes().front(), random, 1000), 100);
  const std::weak_ptr<Block> input = pieces.front().block;
  const auto source = shuffleByRange(std::move(pieces), intGroup);
  EXPECT_TRUE(input.expired());
}

}  // namespace
}  // namespace millrace::rt
