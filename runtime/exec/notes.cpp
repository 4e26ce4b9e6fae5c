#include "runtime/exec/notes.h"

#include <algorithm>

#include "runtime/abi/error.h"

namespace millrace::rt {

void Notes::add(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  texts_.insert(text);
  if (texts_.size() <= kMostShown) return;
  texts_.erase(std::prev(texts_.end()));
  hasMore_ = true;
}

void Notes::addForGuess(const Shape& column, const std::string& path) {
  const std::string name = path + (path.empty() || column.name.empty() ? "" : ".") + printable(column.name);
  for (const Shape& part : column.parts) addForGuess(part, column.is(Shape::Kind::Record) ? name : name + "[…]");
  const std::string start = "`" + name + "` is read as text, since ";
  if (column.text == Shape::Text::Mixed)
    add(start + "no one type holds its values; `json_text=` keeps strings apart from the rest");
  if (column.text == Shape::Text::MarkedNumbers)
    add(start + R"(its numbers can be read in two ways; pass decimal_mark="," or decimal_mark=".")");
  if (column.text == Shape::Text::UnclearDates)
    add(start + R"(its dates can be read in two ways; pass date_format="%d/%m/%Y" or the like)");
}

std::string Notes::spell() const {
  std::string lines;
  for (const std::string& text : texts_) lines += "note: " + text + "\n";
  return hasMore_ ? lines + "note: and more like these\n" : lines;
}

}  // namespace millrace::rt
