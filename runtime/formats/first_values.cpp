#include "runtime/formats/first_values.h"

#include "runtime/columns/column_guess.h"
#include "runtime/columns/fields.h"

namespace millrace::rt {

Contradiction FirstValues::Surprise::contradiction() const {
  return {"column `" + printable(column) + "` holds " + showValue(value) + ", but was guessed to be empty", column,
          value};
}

std::optional<FirstValues::Surprise> FirstValues::look(const FieldsView& view, const RowLayout& layout,
                                                       const Spellings& spellings) {
  std::optional<Surprise> earliest;
  for (std::int64_t column = 0; column < std::ssize(layout.columns); ++column) {
    const std::string& name = layout.columns[column].shape->name;
    if (!awaited_.contains(name)) continue;
    for (std::int64_t row = 0; row < view.rows; ++row) {
      const Str value = rt_field(view, row, column);
      const FieldTypes types = FieldTypes().with(value, spellings);
      if (!types.hasSeenValue()) continue;
      if (!types.isText() && (!earliest || row < earliest->row))
        earliest = {.row = row, .column = name, .value = std::string(value.view())};
      awaited_.erase(name);
      break;
    }
  }
  return earliest;
}

}  // namespace millrace::rt
