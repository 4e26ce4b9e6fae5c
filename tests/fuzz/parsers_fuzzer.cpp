// The small parsers. An input is a choice of one, and up to three texts for it with a zero byte between them.

#include <array>
#include <cmath>
#include <ranges>

#include "runtime/columns/value_text.h"
#include "runtime/formats/odps_schema.h"
#include "runtime/storage/partition_path.h"
#include "runtime/text/encodings.h"
#include "runtime/text/key_values.h"
#include "runtime/text/regex.h"
#include "runtime/text/url.h"
#include "runtime/time/time_functions.h"
#include "runtime/updates/manifest.h"
#include "runtime/values/convert.h"
#include "runtime/values/format_value.h"
#include "runtime/values/text_builder.h"
#include "runtime/values/write_number.h"
#include "tests/fuzz/support.h"

namespace millrace::fuzz {
namespace {

using namespace rt;  // NOLINT(google-build-using-namespace)

struct Arguments {
  Task& task;
  Str text;
  /// A pattern or a format.
  Str second;
  /// A replacement or a zone.
  Str third;
  std::int64_t number;
};

/// False if it throws JobError, which is the one way in which a parser may refuse.
bool succeeds(const std::function<void()>& parse) {
  try {
    parse();
    return true;
  } catch (const JobError& error) {
    require(isUtf8(error.what()), "a message is UTF-8");
    return false;
  }
}

/// What `write` writes, in just the room that it is promised.
Padded written(std::size_t room, const std::function<char*(char*)>& write) {
  std::vector<char> bytes(room);
  return Padded({bytes.data(), write(bytes.data())});
}

void schemas(const Arguments& given) {
  const OdpsSchema schema = OdpsSchema::parse(given.text.view(), "schema");
  const std::string text = schema.spell("/project/table");
  OdpsSchema again;
  succeeds([&] { again = OdpsSchema::parse(text, "schema"); });
  require(again == schema, "a schema reads back");
}

void manifests(const Arguments& given) {
  const std::string text = Manifest::parse(std::string(given.text.view()), "manifest").spell();
  std::string again;
  succeeds([&] { again = Manifest::parse(text, "manifest").spell(); });
  requireEqual(text, again, "a manifest reads back");
}

void partitions(const Arguments& given) {
  std::ignore = partitionOf(std::string(given.text.view()) + "/part");
  const auto again = partitionOf(partitionName({.key = "k", .value = std::string(given.text.view())}) + "/part");
  require(again.size() == 1, "a partition's name is one folder");
}

void integers(const Arguments& given) {
  succeeds([&] { rt_str_to_int_in_base(given.task, nullptr, given.text, given.number % 40); });
  std::int64_t general = 0;
  std::int64_t value = 0;
  require(rt_parse_int(given.text, value) == rt_parse_any_int(given.text, general), "both paths take the same ints");
  value = rt_str_to_int(given.task, nullptr, given.text);
  require(value == general, "both paths give the same int");
  requireEqual(written(kMaxNumberBytes, [&](char* out) { return rt_write_int(out, value); }).str().view(),
               std::to_string(value), "an int is written as C++ writes it");
  checked(rt_format_int(given.task, nullptr, value, given.second));
}

void floats(const Arguments& given) {
  double general = 0;
  double value = 0;
  require(rt_parse_float(given.text, value) == rt_parse_any_float(given.text, general), "both paths take the same");
  value = rt_str_to_float(given.task, nullptr, given.text);
  const Padded text = written(kMaxNumberBytes, [&](char* out) { return rt_write_float(out, value); });
  const double again = rt_str_to_float(given.task, nullptr, text.str());
  require(std::isnan(value) || (value == general && value == again), "both paths give one float, which reads back");
  succeeds([&] { rt_float_round_to(given.task, nullptr, value, given.number - 128); });
  succeeds([&] { rt_float_to_decimal(given.task, nullptr, value, given.number % (Decimal::kDigits + 1)); });
  checked(rt_format_float(given.task, nullptr, value, given.second));
}

void decimalNumbers(const Arguments& given) {
  const std::int64_t scale = given.number % (Decimal::kDigits + 1);
  std::ignore = placesIn(given.text.view());
  const Decimal value = rt_str_to_decimal(given.task, nullptr, given.text, scale);
  const Padded text = written(kMaxDecimalBytes, [&](char* out) { return rt_write_decimal(out, value, scale); });
  Decimal again{};
  require(rt_parse_decimal(text.str(), scale, again) && again.bits() == value.bits(), "a decimal reads back");
  checked(rt_format_decimal(given.task, nullptr, value, scale, given.second));
}

void timesInFormats(const Arguments& given) {
  succeeds(
      [&] { require(calendar::isDate(rt_str_to_date(given.task, nullptr, given.text, given.second)), "in range"); });
  const std::int64_t time = rt_str_to_timestamp(given.task, nullptr, given.text, given.second, given.third);
  require(calendar::isTimestamp(time), "a timestamp is in range");
}

void timesInZones(const Arguments& given) {
  std::int64_t time = 0;
  if (!rt_parse_timestamp(given.text, time)) return;
  std::int64_t again = 0;
  const Padded text = written(kPadding, [&](char* out) { return rt_write_timestamp(out, time); });
  require(rt_parse_timestamp(text.str(), again) && again == time, "a timestamp reads back");
  succeeds([&] { rt_timestamp_truncate(given.task, nullptr, time, given.second, given.third); });
  succeeds([&] { rt_clock_to_timestamp(given.task, nullptr, time, given.third); });
  const Str shown = rt_timestamp_format(given.task, nullptr, time, given.second, given.third);
  checked(shown);
  rt_try_str_to_timestamp(given.task, nullptr, shown, given.second, given.third, again);
}

void patterns(const Arguments& given) {
  SearchState state;
  Str found = rt::emptyText();
  std::int64_t count = 0;
  while (rt_regex_find_next(given.task, nullptr, state, given.text, given.second, found)) {
    checked(found);
    require(++count <= 2 * given.text.size + 1, "a walk over the matches ends");
  }
  require(rt_regex_matches(given.task, nullptr, given.text, given.second) == (count != 0), "searches agree");
  checked(rt_regex_replace(given.task, nullptr, given.text, given.second, given.third, given.number));
}

void keyValues(const Arguments& given) {
  if (given.second.size == 0) return;
  for (std::int64_t block = 0; block <= given.text.size; block += 64)
    rt_delimiter_mask(given.text, given.second, block);
  const std::int64_t quick = rt_kv_quick_cut(given.text, given.second, 0, given.text.size);
  if (quick < given.text.size)
    require(given.text.view().find(given.second.view()) == static_cast<std::size_t>(quick), "it is there");
  const auto cut = static_cast<std::size_t>(rt_kv_cut(given.task, nullptr, given.text, given.second, 0));
  require(given.text.view().find(given.second.view()) == cut, "an item is cut at its first delimiter");
}

void urlsAndEncodings(const Arguments& given) {
  const Str url = rt_url_clean(given.task, given.text);
  require(rt_url_scheme_end(url) < url.size && rt_url_host_end(url, rt_url_host_begin(url)) <= url.size &&
              rt_url_port(url) <= UINT16_MAX,
          "the parts of a URL are inside it");
  succeeds([&] { checked(rt_base64_decode(given.task, nullptr, given.text)); });
  succeeds([&] { checked(rt_hex_decode(given.task, nullptr, given.text)); });
  succeeds([&] { checked(rt_url_decode(given.task, nullptr, given.text, given.number % 2 == 1)); });
  Str again = rt::emptyText();
  rt_try_base64_decode(given.task, rt_base64_encode(given.task, given.text, given.number % 2 == 1), again);
  requireEqual(again.view(), given.text.view(), "base64 reads back");
}

/// seeds.py knows the order.
constexpr std::array kParsers = {schemas,        manifests,    partitions, integers,  floats,          decimalNumbers,
                                 timesInFormats, timesInZones, patterns,   keyValues, urlsAndEncodings};

}  // namespace

void tryInput(std::string_view input) {
  Choices choices(input);
  const auto parser = kParsers.at(choices.below(kParsers.size()));
  // Files may hold any bytes, and a script's strings may not.
  if (parser != schemas && parser != manifests && !isUtf8(input)) return;
  std::vector<Padded> texts;
  for (const auto text : std::views::split(input, '\0')) texts.emplace_back(std::string_view(text));
  while (texts.size() < 3) texts.emplace_back("");
  Task task;
  const auto number = static_cast<std::int64_t>(choices.below(256));
  try {
    succeeds([&] { parser({task, texts[0].str(), texts[1].str(), texts[2].str(), number}); });
  } catch (const std::bad_alloc&) {
    require(parser == integers || parser == floats || parser == decimalNumbers, "only a width takes much memory");
  }
}

}  // namespace millrace::fuzz
