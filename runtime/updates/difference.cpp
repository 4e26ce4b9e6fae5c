#include "runtime/updates/difference.h"

#include <algorithm>
#include <iterator>

#include "runtime/abi/error.h"

namespace millrace::rt {
namespace {

Shape withoutNulls(Shape shape) {
  shape.isOptional = false;
  for (Shape& part : shape.parts) part = withoutNulls(std::move(part));
  return shape;
}

std::string listOnlyIn(const std::vector<std::string>& one, const std::vector<std::string>& other) {
  std::vector<std::string> only;
  std::ranges::set_difference(one, other, std::back_inserter(only));
  std::string text;
  for (const std::string& item : only) text += (text.empty() ? "`" : ", `") + printable(item) + "`";
  return text;
}

}  // namespace

std::vector<std::string> spellEach(const Shape& row) {
  std::vector<std::string> columns;
  for (const Shape& column : row.parts) columns.push_back(spellLabel(column.name) + ": " + spell(withoutNulls(column)));
  std::ranges::sort(columns);
  return columns;
}

std::string differenceOf(std::vector<std::string> old, std::vector<std::string> fresh) {
  std::ranges::sort(old);
  std::ranges::sort(fresh);
  const std::string lost = listOnlyIn(old, fresh);
  const std::string gained = listOnlyIn(fresh, old);
  return (lost.empty() ? "" : "only it has " + lost) + (lost.empty() || gained.empty() ? "" : ", and ") +
         (gained.empty() ? "" : "only the new rows have " + gained);
}

void refuseChange(const std::string& name, const std::string& what, const std::string& difference) {
  throw JobError("cannot update " + printable(name) + ", since its " + what + " would change: " + difference +
                 "\nhelp: make the new rows match, or write them somewhere else");
}

}  // namespace millrace::rt
