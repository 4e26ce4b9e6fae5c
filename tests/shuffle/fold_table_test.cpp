#include "runtime/shuffle/fold_table.h"

#include <tbb/parallel_for.h>

#include <cmath>
#include <functional>
#include <map>

#include "runtime/shuffle/range_shuffle.h"
#include "tests/shuffle/support.h"

namespace millrace::rt {
namespace {

using namespace std::string_literals;
using Mode = FoldTable::Mode;

struct State {
  std::int64_t count = 0;
  std::int64_t least = std::numeric_limits<std::int64_t>::max();

  void merge(const State& other) {
    count += other.count;
    least = std::min(least, other.least);
  }
  bool operator==(const State&) const = default;
};
constexpr State kInitial;

template <std::int64_t KeyWords, std::size_t StateSize = sizeof(State)>
constexpr FoldType kType{
    .keyWords = KeyWords,
    .stateSize = StateSize,
    .initialState = StateSize == 0 ? nullptr : &kInitial,
    .merge =
        [](Task&, void* into, void* from) {
          if (StateSize != 0) static_cast<State*>(into)->merge(*static_cast<State*>(from));
        },
    .save =
        [](Task& task, const char* key, std::int64_t size, void* state) {
          const std::int64_t bound = (2 * size) + 1 + std::int64_t{StateSize};
          const Str text{.data = key, .size = static_cast<std::uint32_t>(size), .ownerOffset = 0};
          char* keyEnd = rt_key_put_text(rt_record_begin(task, bound), text, false);
          rt_record_end(task, bound, keyEnd, std::copy_n(static_cast<char*>(state), StateSize, keyEnd));
        },
    .flush = [](Task& task) { rt_fold_flush(task, kType<KeyWords, StateSize>); },
};

using Totals = std::map<std::string, State>;

void mergeRecord(Task& task, const char* record, Totals& totals) {
  const char* cursor = rt_record_key(record);
  const Str key = rt_key_get_text(task, cursor);
  State& total = totals[std::string(key.view())];
  if (cursor != rt_record_next(record)) total.merge(bytes::load<State>(cursor));
  rt_str_release(task, key);
}

/// One thread's table.
struct Folder {
  explicit Folder(const FoldType& foldType) : table(foldType), type(foldType) { task.fold = &table; }

  void add(const std::string& key, std::int64_t value) { update(rt_fold_slot(task, type, Padded(key).str()), value); }
  void addWord(std::int64_t key, std::int64_t value) { update(rt_fold_slot_word(task, type, key), value); }
  void update(void* state, std::int64_t value) const {
    if (type.stateSize != 0) static_cast<State*>(state)->merge({.count = 1, .least = value});
  }

  /// Drains the table, and returns how many records it has saved in all.
  std::size_t finish(Totals* totals = nullptr) {
    table.drain(task);
    std::size_t records = 0;
    for (const Piece& piece : task.output.take()) {
      for (const char* record = piece.bytes.begin(); record != piece.bytes.end(); record = rt_record_next(record)) {
        if (totals != nullptr) mergeRecord(task, record, *totals);
        ++records;
      }
    }
    return records;
  }

  Task task;
  FoldTable table;
  const FoldType& type;
};

/// Folds on some threads, and merges what they save through the range shuffle.
Totals foldAndShuffle(const FoldType& type, const std::vector<std::string>& keys, std::size_t threads) {
  Totals totals;
  onThreads(threads, [&] {
    std::vector<std::vector<Piece>> saved(threads);
    tbb::parallel_for(0UZ, threads, [&](std::size_t thread) {
      Folder folder(type);
      for (std::size_t i = thread; i < keys.size(); i += threads) folder.add(keys[i], static_cast<std::int64_t>(i));
      folder.table.drain(folder.task);
      saved[thread] = folder.task.output.take();
    });
    std::vector<Piece> pieces;
    for (const auto& some : saved) pieces.append_range(some);
    const auto source =
        shuffleByRange(std::move(pieces), [](const char* key) { return std::ssize(std::string_view(key)) + 1; });
    Task task;
    for (const auto morsel = source->newMorsel(); morsel->claim();) {
      const auto& view = *static_cast<const SortedView*>(morsel->view());
      for (const char* record : std::span(view.records, view.count)) mergeRecord(task, record, totals);
    }
  });
  return totals;
}

std::int64_t zipf(Random& random, double distinct) {
  return static_cast<std::int64_t>(std::pow(distinct, std::uniform_real_distribution()(random)));
}

using Fold = TunedTest;

TEST_F(Fold, EqualsAMap) {
  const std::vector<std::function<std::string(Random&)>> shapes{
      [](Random& r) { return std::to_string(below(r, 20)); },
      [](Random& r) { return std::to_string(r()); },
      [](Random& r) { return std::to_string(zipf(r, 3000)); },
      [](Random& r) { return std::string(below(r, 70), '\0'); },
      [](Random& r) { return std::string(below(r, 36), '\xFF') + randomText(r, 2, "\0\x0F\x7F\xFF"s); },
      [](Random& r) { return std::string(40, '/') + std::to_string(below(r, 1500)); },
      [](Random& r) { return std::string(r() % 200 ? 0 : 20'000 * below(r, 5), 'x') + std::to_string(below(r, 9)); },
  };
  Random random(1);
  const auto pick = [&](std::initializer_list<std::size_t> some) { return some.begin()[below(random, some.size())]; };
  for (const auto& shape : shapes) {
    for (int round = 0; round < 18; ++round) {
      const FoldType& type = *std::array{&kType<2>, &kType<4>, &kType<2, 0>}[round % 3];
      tuning().foldCacheBytes = pick({0, 300, 5000, 1 << 20});
      tuning().foldTableBytes = pick({1, 20'000, 1 << 20, 1 << 20});
      tuning().foldTableKeys = pick({10, 500, 1 << 20});
      tuning().foldWindowRows = pick({1, 600, 1 << 20});
      tuning().rangeBytes = 4000;
      std::vector<std::string> keys(pick({3, 1000, 6000, 6000}));
      Totals expected;
      for (std::int64_t i = 0; std::string& key : keys) {
        State& total = expected[key = shape(random)];
        if (type.stateSize != 0) total.merge({.count = 1, .least = i++});
      }
      ASSERT_TRUE(foldAndShuffle(type, keys, 1 + below(random, 8)) == expected)
          << "shape " << &shape - shapes.data() << ", round " << round;
    }
  }
}

TEST_F(Fold, AWordIsTheSameKeyAsItsBytes) {
  for (const FoldType* type : {&kType<2>, &kType<4>}) {
    Folder folder(*type);
    Totals expected;
    for (std::int64_t key = -50; key < 50; ++key) {
      folder.addWord(key, 1);
      folder.add(intKey(key), 2);
      expected[intKey(key)] = {.count = 2, .least = 1};
    }
    Totals totals;
    EXPECT_EQ(folder.finish(&totals), 100);
    EXPECT_TRUE(totals == expected);
  }
}

TEST_F(Fold, DrainingLeavesAnEmptyTable) {
  tuning().foldCacheBytes = 0;
  Folder folder(kType<2>);
  EXPECT_EQ(folder.finish(), 0);
  for (int i = 0; i < 10; ++i) folder.add("again", i);
  EXPECT_EQ(folder.finish(), 1);
  EXPECT_EQ(folder.finish(), 0);
}

TEST_F(Fold, FewKeysAreProbedDirectly) {
  Folder folder(kType<2>);
  for (int i = 0; i < 100'000; ++i) folder.addWord(i % 1000, i);
  EXPECT_EQ(folder.table.mode(), Mode::Direct);
  EXPECT_EQ(folder.finish(), 1000);
}

TEST_F(Fold, ASkewedStreamIsFoldedWhole) {
  Random random(2);
  Folder folder(kType<2>);
  std::vector<bool> seen(300'000);
  for (int i = 0; i < 500'000; ++i) {
    const std::int64_t key = zipf(random, 300'000);
    seen[key] = true;
    folder.addWord(key, i);
  }
  EXPECT_EQ(folder.table.mode(), Mode::Batched);
  EXPECT_EQ(folder.finish(), std::ranges::count(seen, true));
}

TEST_F(Fold, SortedKeysAreFoldedWithoutATable) {
  constexpr int kKeys = 100'000;
  constexpr int kRun = 5;
  for (const std::string& prefix : {std::string(), std::string(40, 'k')}) {
    Folder folder(kType<2>);
    for (int i = 0; i < kKeys * kRun; ++i) folder.add(prefix + std::to_string(i / kRun), i);
    EXPECT_EQ(folder.table.mode(), Mode::Passing);
    Totals totals;
    // Only the end of a batch cuts a run in two.
    EXPECT_LT(folder.finish(&totals), kKeys + (kKeys / 50));
    EXPECT_EQ(totals.size(), kKeys);
    EXPECT_TRUE(std::ranges::all_of(totals, [](const auto& total) { return total.second.count == kRun; }));
  }
}

TEST_F(Fold, KeysThatHardlyRepeatArePassedOnUntilTheyDo) {
  Random random(3);
  Folder folder(kType<2>);
  const auto add = [&](int rows) {
    for (int i = 0; i < rows; ++i) folder.addWord(static_cast<std::int64_t>(below(random, 200'000)), i);
  };
  add(50'000);
  EXPECT_EQ(folder.table.mode(), Mode::Passing);
  add(1'000'000);
  EXPECT_EQ(folder.table.mode(), Mode::Batched);
  EXPECT_LT(folder.finish(), 450'000);
}

TEST_F(Fold, KeysThatWouldNotFitAreNotFolded) {
  tuning().foldTableKeys = 100'000;
  Random random(4);
  Folder folder(kType<2>);
  for (int i = 0; i < 600'000; ++i) {
    folder.addWord(static_cast<std::int64_t>(below(random, 300'000)), i);
    if (i > 50'000) ASSERT_EQ(folder.table.mode(), Mode::Passing);
  }
}

TEST_F(Fold, AFullTableIsDrained) {
  tuning().foldTableKeys = 20'000;
  Folder folder(kType<2>);
  for (int i = 0; i < 250'000; ++i) folder.addWord(i / 10, i);
  EXPECT_EQ(folder.table.mode(), Mode::Batched);
  EXPECT_FALSE(folder.task.output.take().empty());
  EXPECT_NEAR(static_cast<double>(folder.finish()), 5000, 256);
}

}  // namespace
}  // namespace millrace::rt
