#include "runtime/plugins/mongodb/query.h"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/time/calendar.h"

namespace millrace::rt::mongo {
namespace {

using Kind = Shape::Kind;
using Test = Condition::Test;

/// The server would take any other for a path or an operator.
bool isPlainName(const std::string& name) {
  return !name.empty() && !name.starts_with('$') && name.find_first_of({'.', '\0'}) == std::string::npos;
}

/// Whether the column is that field and no other, as far as the sample shows. If it is missing there, it may be
/// misspelt, and that must show as an error and not as an empty result.
bool isSurelyNamed(const std::string& column, const std::set<std::string>& sampled) {
  return isPlainName(column) && sampled.contains(column) &&
         std::ranges::count(sampled, looseName(column), looseName) == 1;
}

Document projectionFor(const Reading& reading, const std::set<std::string>& sampled) {
  Document fields;
  // A guess must see any field that it does not know yet.
  const bool excludes = reading.isGuessed();
  for (const auto& [shape, isUsed] : reading.columns) {
    if (isUsed == excludes) continue;
    if (!isSurelyNamed(shape.name, sampled) && !excludes) return {};
    if (isPlainName(shape.name)) fields.add(shape.name, excludes ? 0 : 1);
  }
  // Cutting a document down costs the server more than sending a field or two.
  const std::size_t listed = fields.names().size();
  if (4 * (excludes ? listed : sampled.size() - listed) < sampled.size()) return {};
  if (!excludes && !fields.find("_id")) fields.add("_id", fields.empty() ? 1 : 0);
  return fields;
}

const char* operatorOf(Test test) {
  return std::to_array({"$eq", "$lt", "$lte", "$gt", "$gte", "$gte"}).at(std::to_underlying(test));
}

Document comparisonOfText(Test test, std::string text) {
  Document comparison{{operatorOf(test), text}};
  if (test != Test::StartsWith || text.empty() || static_cast<unsigned char>(text.back()) >= 0x7F) return comparison;
  ++text.back();
  return comparison.add("$lt", text);
}

Document comparisonOfTime(Test test, std::int64_t micros) {
  constexpr std::int64_t kMilli = 1000;
  const std::int64_t floor = calendar::whole(micros, kMilli);
  Document comparison;
  if (test != Test::Less && test != Test::LessEqual) comparison.add("$gte", Milliseconds{floor});
  if (test != Test::Greater && test != Test::GreaterEqual) comparison.add("$lte", Milliseconds{floor});
  return comparison;
}

/// Whether the JSON text of an array could pass.
bool mayBeArray(Test test, const std::string& text) {
  if (test == Test::Less || test == Test::LessEqual) return text > "[";
  if (test == Test::Greater || test == Test::GreaterEqual) return text < "\\";
  return text.empty() || text.starts_with('[');
}

/// The server compares only values of one type. Those of others are wanted too, since the column may take them, or else
/// they are an error. Listing their types lets it use an index, which asking for arrays does not.
std::optional<Document> filterFor(const Condition& condition, const Shape& column) {
  std::vector<std::int32_t> others;
  for (std::int32_t type = BSON_TYPE_DOUBLE; type <= BSON_TYPE_DECIMAL128; ++type) others.push_back(type);
  const auto compared = [&](std::initializer_list<bson_type_t> types) {
    for (const bson_type_t type : types) std::erase(others, type);
  };
  compared({BSON_TYPE_NULL, BSON_TYPE_UNDEFINED, BSON_TYPE_ARRAY});
  Document comparison;
  if (const auto* text = std::get_if<std::string>(&condition.value)) {
    if (column.text == Shape::Text::Json) return std::nullopt;
    comparison = comparisonOfText(condition.test, *text);
    compared({BSON_TYPE_UTF8});
    if (mayBeArray(condition.test, *text)) others.push_back(BSON_TYPE_ARRAY);
  } else if (const std::int64_t word = std::get<std::int64_t>(condition.value); column.isTime()) {
    comparison = comparisonOfTime(condition.test, column.is(Kind::Date) ? word * calendar::kDay : word);
    compared({BSON_TYPE_DATE_TIME});
  } else if (column.is(Kind::Float)) {
    comparison.add(operatorOf(condition.test), std::bit_cast<double>(word));
    compared({BSON_TYPE_DOUBLE, BSON_TYPE_INT32});
  } else {
    comparison.add(operatorOf(condition.test), word);
    compared({BSON_TYPE_INT32, BSON_TYPE_INT64});
  }
  return Document{
      {"$or", std::vector{Document{{column.name, comparison}}, Document{{column.name, Document{{"$type", others}}}}}}};
}

}  // namespace

Query::Query(const Reading& reading, const std::set<std::string>& sampled) {
  // Bad rows are counted, and kept whole.
  if (reading.takesWholeDocuments || reading.options.skipsBadRows) return;
  projection = projectionFor(reading, sampled);
  std::vector<Document> all;
  for (const Condition& condition : reading.conditions) {
    const Shape& column = reading.columns[condition.column].shape;
    std::optional<Document> one = isSurelyNamed(column.name, sampled) ? filterFor(condition, column) : std::nullopt;
    if (!one) continue;
    all.push_back(std::move(*one));
    filtered.insert(column.name);
  }
  if (!all.empty()) filter.add("$and", all);
}

}  // namespace millrace::rt::mongo
