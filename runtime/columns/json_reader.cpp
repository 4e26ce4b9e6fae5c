#include "runtime/columns/json_reader.h"

#include <algorithm>
#include <cmath>

#include "runtime/json/failure.h"

namespace millrace::rt::json {

namespace {

using Kind = Shape::Kind;

/// A null whose key has not been met.
constexpr Cell kMissing{.low = 1, .high = Cell::kNull};

bool isMissing(Cell cell) { return cell.isNull() && cell.low == kMissing.low; }

std::string expectationOf(const Shape& shape) {
  if (shape.is(Kind::Tuple)) return "an array of length " + std::to_string(shape.parts.size());
  if (shape.is(Kind::List) || shape.is(Kind::Set)) return "an array";
  return shape.isNested() ? "an object" : withArticle(shape);
}

/// A wrapper of Extended JSON would be lost, and any value in a `string` would become one.
bool wouldChange(char first, Scalar::Kind found, const Shape& shape) {
  if (first == '{' && found != Scalar::Kind::Object) return true;
  return shape.is(Kind::String) && first != '"' && found != Scalar::Kind::Null;
}

/// MongoDB's mapReduce, for one, counts in doubles.
bool parseWholeNumber(Str text, Cell& cell) {
  const std::optional<Decimal> whole = parseDecimal(text.view(), 0, ExtraPlaces::Refuse);
  if (whole) cell = cellOf(whole->word());
  return whole && whole->isWord();
}

}  // namespace

struct Reader::Misfit : std::exception {
  enum class Cause : std::uint8_t { Value, Key, Missing, NewKey, TwoKeys, WouldChange };

  Misfit(Cause why, std::int64_t where, const Shape* wanted) : cause(why), at(where), shape(wanted) {}

  Cause cause;
  std::int64_t at;
  const Shape* shape;
};

Reader::Reader(const Shape& shape, const Spellings& spellings, TextArena& arena, bool isColumn)
    : shape_(&shape), spellings_(spellings), arena_(arena), isColumn_(isColumn) {
  parts_.reserve(shape.parts.size());
  for (const Shape& part : shape.parts) parts_.emplace_back(part, spellings, arena, false);
  if (!shape.is(Kind::Record)) return;
  std::vector<std::string> names;
  for (Reader& part : parts_) {
    names.push_back(part.shape_->name);
    fields_.push_back({.reader = &part, .offset = fields_.size()});
    if (!part.shape_->isOptional) required_.push_back(fields_.back());
  }
  wanted_ = fields_;
  cells_.resize(fields_.size());
  keys_.emplace(names, !spellings.isGuessed);
}

Reader::Reader(const FileRead& file, const Spellings& spellings, CellBatch& batch)
    : shape_(nullptr), spellings_(spellings), arena_(batch.text), isColumn_(false) {
  parts_.reserve(file.stored.size());
  for (const auto& [shape, slot] : file.stored) {
    if (slot == FileRead::kNoSlot) {
      fields_.emplace_back();
      continue;
    }
    fields_.push_back({.reader = &parts_.emplace_back(*shape, spellings, arena_), .offset = slot * batch.stride()});
    wanted_.push_back(fields_.back());
    if (!shape->isOptional) required_.push_back(fields_.back());
  }
  std::vector<std::string> names = file.storedNames();
  names.append_range(file.pathColumns);
  fields_.resize(names.size());
  keys_.emplace(names, !spellings.isGuessed);
}

[[gnu::always_inline]] inline std::int64_t Reader::read(Str text, std::int64_t at, Cell& cell) {
  const Kind kind = shape_->kind;
  if (kind == Kind::String && text.data[at] == '"' && shape_->text != Shape::Text::Json) {
    const Scalar found = scanStringScalar(text, at, arena_);
    cell = cellOf(found.text.view());
    return found.next;
  }
  if ((kind == Kind::Int || kind == Kind::Float) && text.data[at] <= '9') {
    const std::int64_t end = rt_json_number_end(text, at);
    if (end != kNoToken &&
        (kind == Kind::Int ? parsePlainValue(borrow(text, at, end), Kind::Int, 0, false, cell)
                           : parsePlainValue(borrow(text, at, end), Kind::Float, 0, spellings_.isGuessed, cell)))
      return rt_json_spaces(text, end);
  }
  return readAny(text, at, cell);
}

std::int64_t Reader::readAny(Str text, std::int64_t at, Cell& cell) {
  Scalar found = scanScalar(text, at, arena_);
  if (spellings_.isRewritten && wouldChange(text.data[at], found.kind, *shape_))
    throw Misfit(Misfit::Cause::WouldChange, at, shape_);
  if (found.kind == Scalar::Kind::Null && (shape_->isOptional || shape_->text != Shape::Text::Json)) {
    if (!shape_->isOptional) throw Misfit(Misfit::Cause::Value, at, shape_);
    cell = kNullCell;
    return found.next;
  }
  if (shape_->isNested()) {
    payload_.clear();
    const std::int64_t next = readNested(text, at, found);
    cell = cellOf(isColumn_ ? arena_.copyPadded(payload_.bytes()) : payload_.bytes());
    return next;
  }
  const bool takesAny = shape_->is(Kind::String) && !shape_->takesOnlyStrings();
  if (takesAny && (found.kind >= Scalar::Kind::Array || shape_->text == Shape::Text::Json))
    found = scanWhole(text, at, arena_);
  if (!convert(found, cell)) throw Misfit(Misfit::Cause::Value, at, shape_);
  return found.next;
}

// Under a guess, this takes no value that would have changed the guess.
bool Reader::convert(const Scalar& found, Cell& cell) const {
  using Found = Scalar::Kind;
  const Kind kind = shape_->kind;
  const bool isGuessed = spellings_.isGuessed;
  const auto parse = [&](bool isStrict) { return parsePlainValue(found.text, kind, shape_->scale, isStrict, cell); };
  if (found.kind >= Found::Array) return false;
  if (kind == Kind::String) return (found.kind == Found::String || !shape_->takesOnlyStrings()) && parse(false);
  if (found.kind == Found::String)
    return (!isGuessed || shape_->isTime()) && parseValue(found.text, *shape_, spellings_, cell);
  if (found.kind == Found::Bool) return kind == Kind::Bool && parse(false);
  if (found.kind == Found::Time) {
    if (kind == Kind::Timestamp) return parse(false);
    std::int64_t micros = 0;
    const bool isDay = kind == Kind::Date && !isGuessed && rt_parse_timestamp(found.text, micros);
    cell = cellOf(calendar::whole(micros, calendar::kDay));
    return isDay && calendar::past(micros, calendar::kDay) == 0;
  }
  if (!shape_->isNumeric()) return false;
  if (!isGuessed) return parse(false) || (kind == Kind::Int && parseWholeNumber(found.text, cell));
  if (found.kind == Found::Double) return kind == Kind::Float && parse(false);
  if (found.kind == Found::Decimal)
    return kind == Kind::Decimal && placesIn(found.text.view()) <= shape_->scale && parse(false);
  std::int64_t whole = 0;
  return (kind != Kind::Decimal || rt_parse_guessed_int(found.text, whole)) && parse(true);
}

std::int64_t Reader::readNested(Str text, std::int64_t at, const Scalar& found) {
  const bool wantsObject = shape_->is(Kind::Record) || shape_->is(Kind::Dict);
  if (found.kind != (wantsObject ? Scalar::Kind::Object : Scalar::Kind::Array))
    throw Misfit(Misfit::Cause::Value, at, shape_);
  if (shape_->is(Kind::Tuple)) return readTuple(text, at);
  if (!wantsObject) return readList(text, at);
  if (shape_->is(Kind::Dict)) return readDict(text, at);
  at = readMembers(text, at, cells_.data());
  for (std::size_t i = 0; i < cells_.size(); ++i) payload_.put(shape_->parts[i], cells_[i]);
  return at;
}

std::int64_t Reader::readList(Str text, std::int64_t at) {
  Reader& item = parts_.front();
  at = forEachItem(text, at, ']', [&](std::int64_t start) {
    Cell cell{};
    const std::int64_t next = item.read(text, start, cell);
    payload_.putFlag(true);
    payload_.put(*item.shape_, cell);
    return next;
  });
  payload_.putFlag(false);
  return at;
}

std::int64_t Reader::readTuple(Str text, std::int64_t at) {
  std::size_t count = 0;
  const std::int64_t end = forEachItem(text, at, ']', [&](std::int64_t start) {
    if (count == parts_.size()) throw Misfit(Misfit::Cause::Value, at, shape_);
    Cell cell{};
    const std::int64_t next = parts_[count].readAny(text, start, cell);
    payload_.put(shape_->parts[count++], cell);
    return next;
  });
  if (count != parts_.size()) throw Misfit(Misfit::Cause::Value, at, shape_);
  return end;
}

/// A key of any type is a string that holds what `string(key)` gives.
bool Reader::readKey(Str key, Cell& cell) {
  if (!shape_->is(Kind::String) && shape_->isOptional && key.view() == "null") {
    cell = kNullCell;
    return true;
  }
  return shape_->isNested() ? !readField(key, cell) : parsePlainValue(key, shape_->kind, shape_->scale, false, cell);
}

std::int64_t Reader::readDict(Str text, std::int64_t at) {
  at = forEachItem(text, at, '}', [&](std::int64_t start) {
    const Scalar key = scanKey(text, start, arena_);
    Cell cell{};
    if (!parts_[0].readKey(key.text, cell)) throw Misfit(Misfit::Cause::Key, start, shape_->parts.data());
    payload_.putFlag(true);
    payload_.put(shape_->parts[0], cell);
    const std::int64_t next = parts_[1].read(text, key.next, cell);
    payload_.put(shape_->parts[1], cell);
    return next;
  });
  payload_.putFlag(false);
  return at;
}

std::int64_t Reader::readMembers(Str text, std::int64_t at, Cell* cells) {
  const std::int64_t start = at;
  for (const Field& field : wanted_) cells[field.offset] = kMissing;
  loose_.clear();
  KeyMatcher& keys = *keys_;
  for (KeyMatcher::Key* key = keys.start(); (key = keys.next(key, text, at, arena_)) != nullptr;) {
    if (key->field == KeyMatcher::kNoField) {
      if (spellings_.isGuessed) throw Misfit(Misfit::Cause::NewKey, at, nullptr);
    } else if (const Field& field = fields_[key->field]; field.reader != nullptr) {
      if (!key->isLoose) [[likely]] {
        at = field.reader->read(text, at, cells[field.offset]);
        continue;
      }
      loose_.emplace_back(key->field, at);
    }
    at = skipValue(text, at);
  }
  settleMembers(text, start, cells);
  return at;
}

/// A loose key counts only where the exact one is missing.
void Reader::settleMembers(Str text, std::int64_t start, Cell* cells) {
  std::erase_if(loose_, [&](const auto& member) { return !isMissing(cells[fields_[member.first].offset]); });
  for (const auto& [number, at] : loose_) {
    const auto& [reader, offset] = fields_[number];
    if (!isMissing(cells[offset])) throw Misfit(Misfit::Cause::TwoKeys, at, reader->shape_);
    reader->readAny(text, at, cells[offset]);
  }
  for (const auto& [reader, offset] : required_) {
    if (cells[offset].isNull()) throw Misfit(Misfit::Cause::Missing, start, reader->shape_);
  }
}

std::optional<CellBatch::Problem> Reader::readRecord(Str text, Cell* row) {
  try {
    const std::int64_t start = rt_json_spaces(text, 0);
    if (!rt_json_is(text, start, '{')) throw Misfit(Misfit::Cause::Value, start, nullptr);
    if (readMembers(text, start, row) == text.size) return std::nullopt;
  } catch (const Misfit& misfit) {
    return explain(text, &misfit);
  } catch (const Malformed&) {
    return explain(text, nullptr);
  }
  return explain(text, nullptr);
}

std::optional<CellBatch::Problem> Reader::readField(Str text, Cell& cell) {
  try {
    if (readAny(text, rt_json_spaces(text, 0), cell) == text.size) return std::nullopt;
  } catch (const Misfit& misfit) {
    return explain(text, &misfit);
  } catch (const Malformed&) {
    return explain(text, nullptr);
  }
  return explain(text, nullptr);
}

CellBatch::Problem Reader::explain(Str text, const Misfit* misfit) const {
  using enum Misfit::Cause;
  const std::string subject = shape_ == nullptr ? "the record" : "column `" + printable(shape_->name) + "`";
  if (const std::optional<Fault> fault = syntaxFault(text); fault || misfit == nullptr)
    return {.message = subject + " is not valid JSON" + fault.value_or(Fault()).spell(), .isMalformed = true};
  if (misfit->cause == Value && misfit->shape == nullptr)
    return {.message = subject + " is " + valueFault(text, misfit->at, "").found + ", and must be a JSON object"};

  const Fault fault = valueFault(text, misfit->at, "");
  const std::string name =
      shape_ == nullptr
          ? fault.path
          : printable(shape_->name) + (fault.path.starts_with('[') || fault.path.empty() ? "" : ".") + fault.path;
  const std::string holder = name.empty() ? subject : "`" + name + "`";
  const auto contradiction = [&](const std::string& message) {
    return CellBatch::Problem{.message = message, .contradiction = Contradiction(message, std::nullopt, text.view())};
  };
  if (misfit->cause == NewKey)
    return contradiction("the key " + holder + " was not in the records that the columns were guessed from");
  const Shape& shape = *misfit->shape;
  const std::string label = printable(shape.name.empty() ? "…" : shape.name);
  const std::string asOptional = "\nhelp: to allow that, declare it `" + label + ": " + spellPresent(shape) + "?`";
  if (misfit->cause == Missing) return {.message = holder + " has no `" + label + "`" + asOptional};
  if (misfit->cause == Key) return {.message = "the key " + fault.found + " is not " + withArticle(shape)};
  if (misfit->cause == TwoKeys) return {.message = "two keys could be `" + label + "`, of which one is " + holder};
  const std::string fact = holder + " holds " + fault.found;
  if (misfit->cause == WouldChange)
    return {.message = fact + ", which would change if it were written back as " + withArticle(shape) +
                       "\nhelp: to convert the old rows, `read` them and `write` a new file"};
  if (spellings_.isGuessed) {
    return contradiction(fact + ", but was guessed to be " +
                         (shape.text == Shape::Text::Unseen ? "empty" : "`" + spell(shape) + "`"));
  }
  const Scalar found = scanScalar(text, misfit->at, arena_);
  if (found.kind == Scalar::Kind::Null) return {.message = holder + " is null" + asOptional};
  const bool hasHint = found.kind < Scalar::Kind::Array && !shape.isNested() && !shape.name.empty();
  return {.message =
              fact + ", which is not " + expectationOf(shape) + "\nhelp: " +
              (hasHint ? hintFor(found.text, shape, spellings_) : "a `string` takes any value, as its JSON text")};
}

}  // namespace millrace::rt::json
