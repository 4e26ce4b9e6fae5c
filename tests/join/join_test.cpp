#include <tbb/parallel_for.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "runtime/exec/sorted_join.h"
#include "runtime/exec/stage_runner.h"
#include "runtime/join/join_table.h"
#include "runtime/values/hash.h"
#include "tests/shuffle/support.h"

namespace millrace::rt {
namespace {

using Keys = std::vector<std::string>;
/// The numbers of a left and a right row.
using Pair = std::pair<std::int64_t, std::int64_t>;
using Pairs = std::vector<Pair>;
using Hash = std::uint64_t (*)(const std::string&);

constexpr std::int64_t kNone = -1;
constexpr std::array kKinds{JoinKind::Inner, JoinKind::Left, JoinKind::Right,
                            JoinKind::Outer, JoinKind::Semi, JoinKind::Anti};

std::uint64_t goodHash(const std::string& key) { return rt_hash_str(Padded(key).str()); }

/// Each makes a rare event common: equal hashes, equal tags, a crowded partition, a fooled estimate of the keys.
constexpr std::array<Hash, 4> kBadHashes{
    [](const std::string& key) { return rt_hash_word(goodHash(key) % 7); },
    [](const std::string& key) { return goodHash(key) & ~std::uint64_t{0xFFFC}; },
    [](const std::string& key) { return goodHash(key) >> 20U; },
    [](const std::string& key) { return goodHash(key) & ~std::uint64_t{0xFF'FFC0}; },
};

struct Shape {
  const char* name;
  std::function<std::string(Random&, std::size_t row)> key;
};

std::string keyBelow(Random& random, std::size_t limit) { return textKey(std::to_string(below(random, limit))); }

const std::vector<Shape>& shapes() {
  static const std::vector<Shape> all{
      {"unique", [](Random&, std::size_t row) { return textKey(std::to_string(row)); }},
      {"sparse", [](Random& r, auto) { return keyBelow(r, 3000); }},
      {"repeated", [](Random& r, auto) { return keyBelow(r, 60); }},
      {"hot", [](Random& r, auto) { return r() % 3 ? textKey("7") : keyBelow(r, 500); }},
      {"two hot", [](Random& r, auto) { return keyBelow(r, r() % 3 ? 2 : 500); }},
      {"one key", [](Random&, auto) { return textKey("7"); }},
      {"some null", [](Random& r, auto) { return r() % 2 ? "" : keyBelow(r, 200); }},
      {"all null", [](Random&, auto) { return ""; }},
      {"long",
       [](Random& r, auto) { return textKey(std::string(r() % 200 ? 40 : 70'000, 'x') + std::to_string(r() % 99)); }},
  };
  return all;
}

Keys makeKeys(const Shape& shape, Random& random, std::size_t count) {
  Keys keys;
  for (std::size_t row = 0; row < count; ++row) keys.push_back(shape.key(random, row));
  return keys;
}

/// Each payload is the key's hash, the row's number and some filling.
std::vector<Piece> toPieces(const Keys& keys, Hash hash, std::size_t rowsPerPiece) {
  Task task;
  std::vector<Piece> pieces;
  for (std::size_t row = 0; row < keys.size(); ++row) {
    const std::string payload =
        written(16, [&](char* at) { return bytes::store(bytes::store(at, hash(keys[row])), row); });
    writeRecord(task, keys[row], payload + std::string(row % 5, '\xFF'), row % 97 == 0 ? 70'000 : 0);
    if (row % rowsPerPiece == 0 || row + 1 == keys.size()) pieces.append_range(task.output.take());
  }
  return pieces;
}

std::int64_t rowOf(const char* record) {
  return record == nullptr ? kNone : bytes::load<std::int64_t>(rt_record_payload(record) + 8);
}

void addPairs(Pairs& pairs, std::int64_t left, const std::vector<std::int64_t>& matches, JoinKind kind) {
  if (kind == JoinKind::Semi || kind == JoinKind::Anti) {
    if (matches.empty() == (kind == JoinKind::Anti)) pairs.emplace_back(left, kNone);
    return;
  }
  for (const std::int64_t right : matches) pairs.emplace_back(left, right);
  if (matches.empty() && (kind == JoinKind::Left || kind == JoinKind::Outer)) pairs.emplace_back(left, kNone);
}

Pairs expectedPairs(const Keys& left, const Keys& right, JoinKind kind) {
  std::map<std::string, std::vector<std::int64_t>> rightRows;
  for (std::int64_t row = 0; row < std::ssize(right); ++row) {
    if (!right[row].empty()) rightRows[right[row]].push_back(row);
  }
  Pairs pairs;
  for (std::int64_t row = 0; row < std::ssize(left); ++row) addPairs(pairs, row, rightRows[left[row]], kind);
  const std::set leftKeys(left.begin(), left.end());
  for (std::int64_t row = 0; keepsUnmatchedRight(kind) && row < std::ssize(right); ++row) {
    if (right[row].empty() || !leftKeys.contains(right[row])) pairs.emplace_back(kNone, row);
  }
  return pairs;
}

Pairs drain(Source& source) {
  const auto run = [](Task& task, const void* untyped) {
    const auto& view = *static_cast<const JoinedView*>(untyped);
    EXPECT_GT(view.count, 0);

    for (const JoinPair& pair : std::span(view.pairs, view.count)) {
      task.output.commit(bytes::store(bytes::store(task.output.reserve(16), rowOf(pair.left)), rowOf(pair.right)));
    }
  };
  Pairs pairs;
  const auto deliver = [&](const MorselOutput& output) {
    for (const Piece& piece : output.pieces) {
      for (const char* at = piece.bytes.begin(); at != piece.bytes.end(); at += 16) {
        pairs.emplace_back(bytes::load<std::int64_t>(at), bytes::load<std::int64_t>(at + 8));
      }
    }
    return true;
  };
  Workers workers = makeWorkers();
  runStage(source, workers, {.run = run, .deliver = deliver});
  return pairs;
}

/// What generated code does for one left row.
std::vector<std::int64_t> probe(const JoinTable& table, const std::string& key, std::uint64_t hash, JoinKind kind) {
  std::vector<std::int64_t> matches;
  for (const char* record = rt_join_first(table, hash); record != nullptr; record = rt_join_next(table, record)) {
    if (partsOf(record).key != key) continue;
    matches.push_back(rowOf(record));
    if (keepsUnmatchedRight(kind)) rt_join_mark(table, record);
  }
  return matches;
}

Pairs joinByTable(const Keys& left, std::vector<Piece> right, Hash hash, JoinKind kind) {
  auto table = std::make_unique<JoinTable>(std::move(right), kind);
  std::vector<std::vector<std::int64_t>> matches(left.size());
  tbb::parallel_for(0UZ, left.size(),
                    [&](std::size_t row) { matches[row] = probe(*table, left[row], hash(left[row]), kind); });
  Pairs pairs;
  for (std::int64_t row = 0; row < std::ssize(left); ++row) addPairs(pairs, row, matches[row], kind);
  const auto unmatched = table->unmatched();
  table.reset();
  pairs.append_range(drain(*unmatched));
  return pairs;
}

class Join : public TunedTest {
 protected:
  std::size_t pick(std::initializer_list<std::size_t> some) { return some.begin()[below(random, some.size())]; }

  /// Calls `join` with sides of every pair of shapes, and with sizes, tunings and kinds at random.
  void checkEveryShape(const std::function<Pairs(const Keys& left, const Keys& right, JoinKind)>& join) {
    for (const Shape& leftShape : shapes()) {
      for (const Shape& rightShape : shapes()) {
        for (int round = 0; round < 4; ++round) {
          tuning() = {.morselBytes = pick({1, 60, 700, 5'000, 128 << 10}),
                      .rangeBytes = pick({1, 300, 4'000, 1'000'000}),
                      .maxRanges = pick({1, 3, 40, 1024}),
                      .scatterBytes = pick({3'000, 2 << 20})};
          const Keys left = makeKeys(leftShape, random, pick({0, 1, 9, 60, 150, 300}));
          const Keys right = makeKeys(rightShape, random, pick({0, 1, 9, 60, 400, 1500}));
          const JoinKind kind = kKinds[below(random, kKinds.size())];
          Pairs pairs;
          onThreads(pick({1, 1, 2, 4}), [&] { pairs = join(left, right, kind); });
          ASSERT_TRUE(pairs == expectedPairs(left, right, kind))
              << leftShape.name << " with " << rightShape.name << ", kind " << std::to_underlying(kind);
        }
      }
    }
  }

  Random random{1};
};

TEST_F(Join, TableEqualsTheReference) {
  checkEveryShape([&](const Keys& left, const Keys& right, JoinKind kind) {
    return joinByTable(left, toPieces(right, goodHash, pick({1, 30, 5000})), goodHash, kind);
  });
}

TEST_F(Join, TableSurvivesBadHashes) {
  checkEveryShape([&](const Keys& left, const Keys& right, JoinKind kind) {
    const Hash hash = kBadHashes[below(random, kBadHashes.size())];
    tuning().maxRanges = std::min(tuning().maxRanges, 40UZ);
    return joinByTable(left, toPieces(right, hash, pick({1, 30, 5000})), hash, kind);
  });
}

TEST_F(Join, SortedEqualsTheReference) {
  checkEveryShape([&](const Keys& left, const Keys& right, JoinKind kind) {
    if (below(random, 2) == 0 && tuning().rangeBytes > 1) tuning().spillBudget = pick({100'000, 1'000'000});
    Pager pager(testing::TempDir());
    Workers workers = makeWorkers(pager);
    SpillingShuffle sides(pager, testing::TempDir());
    SpillingShuffle paired(pager, testing::TempDir());
    markRightSide(toPieces(right, goodHash, pick({30, 5000})), workers, {},
                  [&](Piece piece) { sides.add(std::move(piece)); });
    Task task;
    task.output.append(toPieces(left, goodHash, pick({1, 30, 5000})));
    markLeftSide(task);
    for (Piece& piece : task.output.take()) sides.add(std::move(piece));
    pairUp(sides, kind, true, workers, [&](Piece piece) { paired.add(std::move(piece)); });
    Pairs pairs;
    sortPairs(paired, [&](Source& source) {
      pairs.append_range(drain(source));
      return true;
    });
    return pairs;
  });
}

TEST_F(Join, FalseCandidatesAreRareAndTheInputIsLetGo) {
  constexpr std::size_t kRows = 100'000;
  std::vector<Piece> right = toPieces(makeKeys(shapes().front(), random, kRows), goodHash, 5000);
  const std::weak_ptr<Block> input = right.front().block;
  const JoinTable table(std::move(right), JoinKind::Inner);
  EXPECT_TRUE(input.expired());
  std::size_t candidates = 0;
  for (std::size_t i = 0; i < kRows; ++i) candidates += rt_join_first(table, random()) == nullptr ? 0 : 1;
  EXPECT_LT(candidates, kRows / 2000);
}

}  // namespace
}  // namespace millrace::rt
