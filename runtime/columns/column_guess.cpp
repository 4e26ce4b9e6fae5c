#include "runtime/columns/column_guess.h"

#include <algorithm>
#include <utility>

namespace millrace::rt {

namespace {

using Kind = Shape::Kind;

/// Makes each leaf of `shape` hold the values of the same leaf of `other` too.
void widen(Shape& shape, const Shape& other) {
  if (shape.isNested() || other.isNested()) {
    for (std::size_t i = 0; i < shape.parts.size() && shape.kind == other.kind; ++i) {
      const auto same = shape.is(Kind::Record) ? std::ranges::find(other.parts, shape.parts[i].name, &Shape::name)
                                               : other.parts.begin() + static_cast<std::ptrdiff_t>(i);
      if (same != other.parts.end()) widen(shape.parts[i], *same);
    }
    return;
  }
  const auto [lesser, greater] = std::minmax({shape.kind, other.kind});
  const bool holdsBoth = lesser == greater || (lesser == Kind::Int && greater <= Kind::Decimal) || lesser == Kind::Date;
  shape.kind = holdsBoth ? greater : Kind::String;
  shape.scale = shape.is(Kind::Decimal) ? std::max(shape.scale, other.scale) : 0;
}

}  // namespace

ColumnGuess::ColumnGuess(const Shape& shape)
    : name_(shape.name), types_(shape), scale_(shape.scale), isDict_(shape.is(Kind::Dict)) {
  if (types_.hasSeenValue()) witnesses_.push_back({.types = types_});
  if (shape.is(Kind::Record)) {
    for (const Shape& part : shape.parts) append(ColumnGuess(part));
  } else if (shape.isNested() && !shape.parts.empty()) {
    item_.emplace_back(shape.parts.back());
  }
}

ColumnGuess ColumnGuess::stated(Shape shape, std::string place) {
  ColumnGuess column(shape);
  column.witnesses_ = {{.types = column.types_, .place = std::move(place)}};
  column.stated_ = std::move(shape);
  return column;
}

const ColumnGuess* ColumnGuess::find(const std::string& name) const {
  const auto found = numbers_.find(name);
  return found == numbers_.end() ? nullptr : &fields_[found->second];
}

bool ColumnGuess::isInformed() const {
  if (stated_) return true;
  if (!types_.hasSeenValue()) return false;
  if (!types_.has(FieldTypes::List | FieldTypes::Record)) return true;
  const auto& parts = fields_.empty() ? item_ : fields_;
  return !parts.empty() && std::ranges::all_of(parts, &ColumnGuess::isInformed);
}

std::string ColumnGuess::reason() const {
  if (stated_) return witnesses_.front().place + " says so";
  const auto show = [](const Witness& witness) { return witness.place + " holds " + showValue(witness.value); };
  // The last one that changed the type.
  std::size_t decisive = 0;
  for (FieldTypes types = witnesses_[0].types; types.kind() != types_.kind();)
    types = types & witnesses_[++decisive].types;
  const Witness& witness = witnesses_[decisive];
  return witness.types.kind() == types_.kind() ? show(witness)
                                               : show(witnesses_[decisive - 1]) + ", and " + show(witness);
}

Shape::Text ColumnGuess::whyText() const {
  if (!types_.hasSeenValue()) return Shape::Text::Unseen;
  if (!types_.has(FieldTypes::String)) return Shape::Text::Mixed;
  if (types_.has(FieldTypes::UnclearDate)) return Shape::Text::UnclearDates;
  return types_.has(FieldTypes::MarkedNumber) ? Shape::Text::MarkedNumbers : Shape::Text::Strings;
}

Shape ColumnGuess::shape() const {
  if (stated_) return *stated_;
  Shape shape{.kind = types_.kind(), .isOptional = true, .name = name_};
  if (shape.is(Kind::String)) shape.text = whyText();
  if (shape.is(Kind::Decimal)) shape.scale = static_cast<std::uint8_t>(scale_);
  if (shape.is(Kind::Record) && fields_.empty()) {
    shape.kind = Kind::Dict;
    shape.parts.emplace_back();
  }
  if (shape.is(Kind::Record)) {
    shape.parts = rowShape().parts;
  } else if (shape.isNested()) {
    shape.parts.push_back((item_.empty() ? ColumnGuess() : item_.front()).shape());
  }
  return shape;
}

Shape ColumnGuess::rowShape() const {
  Shape row{.kind = Kind::Record};
  for (const ColumnGuess& column : fields_) row.parts.push_back(column.shape());
  return row;
}

void ColumnGuess::add(Witness witness) {
  const FieldTypes before = std::exchange(types_, types_ & witness.types);
  if (types_ != before) witnesses_.push_back(std::move(witness));
}

void ColumnGuess::narrow(Str field, const Spellings& spellings, const std::function<std::string()>& place) {
  if (types_.with(field, spellings) != types_) narrow(FieldTypes().with(field, spellings), field.view(), place);
}

ColumnGuess& ColumnGuess::item() { return item_.empty() ? item_.emplace_back() : item_.front(); }

ColumnGuess& ColumnGuess::field(std::string_view name, std::size_t& likely) {
  if (likely >= fields_.size() || fields_[likely].name_ != name) {
    const auto found = numbers_.find(name);
    likely = found == numbers_.end() ? fields_.size() : found->second;
  }
  if (likely == fields_.size()) {
    if (likely == kMostColumns) {
      throw TooManyColumns("there are more columns than the " + std::to_string(kMostColumns) +
                           " that can be guessed\nhelp: name those that the job needs with `columns=`");
    }
    numbers_.emplace(name, likely);
    fields_.emplace_back().name_ = name;
  }
  return fields_[likely++];
}

ColumnGuess& ColumnGuess::member(std::string_view name, std::size_t& likely) {
  if (fields_.size() == kMostRecordFields && !numbers_.contains(name)) becomeDict();
  return isDict_ ? item() : field(name, likely);
}

void ColumnGuess::becomeDict() {
  isDict_ = true;
  for (const ColumnGuess& each : std::exchange(fields_, {})) item().merge(each);
  numbers_.clear();
}

void ColumnGuess::merge(const ColumnGuess& other) {
  if (other.stated_) {
    Shape wider = *other.stated_;
    if (types_.hasSeenValue()) widen(wider, shape());
    if (wider != stated_) *this = stated(std::move(wider), other.witnesses_.front().place);
    return;
  }
  if (stated_) {
    if (other.types_.hasSeenValue() && !other.types_.fit(*stated_)) widen(*stated_, other.shape());
    return;
  }
  for (const Witness& witness : other.witnesses_) add(witness);
  allowPlaces(other.scale_);
  if (other.isDict_) becomeDict();
  if (!other.item_.empty()) item().merge(other.item_.front());
  std::size_t likely = 0;
  for (const ColumnGuess& each : other.fields_) member(each.name_, likely).merge(each);
}

void ColumnGuess::mergeRow(const ColumnGuess& other) {
  std::size_t likely = 0;
  for (const ColumnGuess& each : other.fields_) field(each.name_, likely).merge(each);
}

void ColumnGuess::append(ColumnGuess column) {
  if (const auto found = numbers_.find(column.name_); found != numbers_.end()) {
    fields_.erase(fields_.begin() + static_cast<std::ptrdiff_t>(found->second));
    numbers_.erase(found);
    renumber();
  }
  ColumnGuess& place = field(column.name_);
  place = std::move(column);
}

void ColumnGuess::orderAs(const ColumnGuess& other) {
  std::ranges::stable_sort(fields_, {}, [&](const ColumnGuess& each) {
    const auto found = other.numbers_.find(each.name_);
    return found == other.numbers_.end() ? other.fields_.size() : found->second;
  });
  renumber();
}

void ColumnGuess::renumber() {
  for (std::size_t i = 0; i < fields_.size(); ++i) numbers_[fields_[i].name_] = i;
}

}  // namespace millrace::rt
