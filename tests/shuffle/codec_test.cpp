#include "runtime/shuffle/codec.h"

#include <cmath>
#include <limits>

#include "tests/shuffle/support.h"

namespace millrace::rt {
namespace {

using namespace std::string_literals;

constexpr double kInf = std::numeric_limits<double>::infinity();

/// Ascending, and on both sides of every power of two.
std::vector<std::int64_t> edgeInts() {
  std::vector<std::int64_t> values{std::numeric_limits<std::int64_t>::min(), std::numeric_limits<std::int64_t>::max()};
  for (int bit = 0; bit < 63; ++bit) {
    const std::int64_t power = std::int64_t{1} << bit;
    values.insert(values.end(), {power - 1, power, -power, -power - 1});
  }
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  return values;
}

std::string floatKey(double value, bool descending = false) {
  return written(8, [&](char* at) { return rt_key_put_float(at, value, descending); });
}

TEST(Codec, IntKeysKeepOrderAndReadBack) {
  const std::vector<std::int64_t> values = edgeInts();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Padded key(intKey(values[i]));
    const char* cursor = key.str().data;
    EXPECT_EQ(rt_key_get_int(cursor), values[i]);
    EXPECT_EQ(cursor, key.str().view().end());
    if (i == 0) continue;
    EXPECT_LT(intKey(values[i - 1]), intKey(values[i]));
    EXPECT_GT(intKey(values[i - 1], true), intKey(values[i], true));
  }
}

TEST(Codec, FloatKeysKeepOrderAndReadBack) {
  const std::vector<double> values{-kInf, -1e308, -1.5, -1, -5e-324, 0, 5e-324, 1, 1.5, 1e308, kInf, std::nan("")};
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Padded key(floatKey(values[i]));
    const char* cursor = key.str().data;
    EXPECT_EQ(std::bit_cast<std::uint64_t>(rt_key_get_float(cursor)), std::bit_cast<std::uint64_t>(values[i]));
    if (i == 0) continue;
    EXPECT_LT(floatKey(values[i - 1]), floatKey(values[i]));
    EXPECT_GT(floatKey(values[i - 1], true), floatKey(values[i], true));
  }
  EXPECT_EQ(floatKey(-0.0), floatKey(0.0));
  EXPECT_EQ(floatKey(-std::nan("7")), floatKey(std::nan("")));
}

std::string awkwardText(Random& random) {
  const std::string stem(below(random, 3) * 31, 'a');
  return stem + randomText(random, below(random, 5), below(random, 2) == 0 ? "\0\1\2a\xFF"s : "ab"s);
}

TEST(Codec, TextKeysKeepOrderAndArePrefixFree) {
  Random random(1);
  for (int i = 0; i < 20'000; ++i) {
    const std::string a = awkwardText(random);
    const std::string b = awkwardText(random);
    ASSERT_EQ(textKey(a) <=> textKey(b), a <=> b);
    ASSERT_EQ(textKey(a, true) <=> textKey(b, true), b <=> a);
    ASSERT_EQ(textKey(a).starts_with(textKey(b)), a == b);
    ASSERT_EQ(textKey(a, true).starts_with(textKey(b, true)), a == b);
  }
}

TEST(Codec, TextKeysReadBackAndAreOwnedOnlyIfEscaped) {
  Random random(2);
  Task task;
  for (int i = 0; i < 5'000; ++i) {
    const std::string text = awkwardText(random);
    const Padded key(textKey(text));
    const char* cursor = key.str().data;
    const char* skipped = cursor;
    const Str read = rt_key_get_text(task, cursor);
    rt_key_skip_text(skipped);
    ASSERT_EQ(read.view(), text);
    ASSERT_EQ(read.isOwned(), text.find_first_of("\0\1"s) != std::string::npos);
    ASSERT_EQ(cursor, key.str().view().end());
    ASSERT_EQ(skipped, cursor);
    rt_str_release(task, read);
  }
}

TEST(Codec, PayloadIntsReadBackAndSmallOnesAreShort) {
  for (const std::int64_t value : edgeInts()) {
    const Padded bytes(written(value >= -128 && value < 128 ? 2 : 9, [&](char* at) { return rt_put_int(at, value); }));
    const char* cursor = bytes.str().data;
    EXPECT_EQ(rt_get_int(cursor), value);
    EXPECT_EQ(cursor, bytes.str().view().end());
  }
}

TEST(Codec, PayloadsFollowOneAnother) {
  Random random(3);
  for (const std::size_t size : {0, 1, 31, 32, 33, 254, 255, 256, 70'000}) {
    const std::string text = randomText(random, size, "\0\1xyz"s);
    const Padded bytes(written(size + 5 + 8 + 1, [&](char* at) {
      return rt_put_byte(rt_put_float(rt_put_text(at, Padded(text).str()), -0.0), 255);
    }));
    const char* cursor = bytes.str().data;
    EXPECT_EQ(rt_get_text(cursor).view(), text);
    EXPECT_TRUE(std::signbit(rt_get_float(cursor)));
    EXPECT_EQ(rt_get_byte(cursor), 255);
    EXPECT_EQ(cursor, bytes.str().view().end());
  }
}

TEST(Record, ReadsBackOnBothSidesOfTheLongHeader) {
  Task task;
  for (const std::size_t size : {0, 1, 65'530, 65'531, 65'532, 65'536, 3'000'000}) {
    for (const std::size_t keySize : {0UZ, size / 2, size}) {
      const std::string key(keySize, 'k');
      const std::string payload(size - keySize, 'p');
      writeRecord(task, key, payload);
      const std::vector<Piece> pieces = task.output.take();
      ASSERT_EQ(pieces.size(), 1);
      const char* record = pieces[0].bytes.data();
      EXPECT_EQ(std::string_view(rt_record_key(record), rt_record_payload(record)), key);
      EXPECT_EQ(std::string_view(rt_record_payload(record), rt_record_next(record)), payload);
      EXPECT_EQ(rt_record_next(record), pieces[0].bytes.end());
    }
  }
}

}  // namespace
}  // namespace millrace::rt
