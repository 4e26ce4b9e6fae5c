#include "compiler/codegen/text_row.h"

#include <ranges>

#include "compiler/codegen/formatting.h"
#include "compiler/codegen/open_cells.h"
#include "compiler/codegen/references.h"
#include "compiler/codegen/scalar_text.h"
#include "runtime/memory/block.h"
#include "runtime/values/json_text.h"

namespace millrace::codegen {

namespace {

/// A value as a field takes it. A nested one has become its JSON, which is owned, and stays optional if it was.
struct Field {
  llvm::Value* value;
  Type type;
  bool isJson = false;

  static Field of(Builder& b, llvm::Value* value, Type type) {
    if (type == types::null())
      return {.value = b.module.zero(types::optional(types::string())), .type = types::optional(types::string())};
    if (!type->isNested()) return {.value = value, .type = type};
    if (!type->is(Kind::Optional)) return {.value = toText(b, value, type), .type = types::string(), .isJson = true};
    const Type text = types::optional(types::string());
    llvm::Value* json = b.choose(
        b.isPresent(value), [&] { return b.wrap(toText(b, b.contents(value), type->item())); },
        [&] { return b.module.zero(text); });
    return {.value = json, .type = text, .isJson = true};
  }

  void finish(Builder& b) const {
    if (isJson) release(b, value, type);
  }

  void ifPresent(Builder& b, llvm::function_ref<void(llvm::Value*)> use, Builder::Action otherwise) const {
    type->is(Kind::Optional) ? b.ifElse(b.isPresent(value), [&] { use(b.contents(value)); }, otherwise) : use(value);
  }
};

void writeCsvField(Builder& b, const Cursor& cursor, const Field& field, llvm::Value* separator) {
  const Type present = types::present(field.type);
  const auto write = [&](llvm::Value* plain) {
    if (present->is(Kind::String)) {
      cursor.put("rt_csv_write_string", {b.task, plain, separator, b.ir.getInt1(field.type != present)});
    } else if (present->is(Kind::Timestamp)) {
      cursor.put("rt_csv_write_timestamp", {b.task, plain});
    } else {
      writeScalar(b, cursor, plain, present);
    }
  };
  field.ifPresent(b, write, [&] { cursor.put("rt_csv_write_null", {b.task}); });
  cursor.put("rt_put_byte", {separator});
}

void writeJsonValue(Builder& b, const Cursor& cursor, const Field& field) {
  const Type present = types::present(field.type);
  const auto write = [&](llvm::Value* plain) {
    if (present->is(Kind::String)) {
      cursor.put(field.isJson ? "rt_put_bytes" : "rt_json_write_string", {plain});
    } else {
      writeJsonScalar(b, cursor, plain, present);
    }
  };
  field.ifPresent(b, write, [&] { cursor.put("rt_put_bytes", {b.module.string("null")}); });
}

class TextRow {
 public:
  /// `growth` is the most that a byte of a string takes.
  TextRow(Builder& b, const Row& row, const plan::Sink& sink, std::int64_t growth)
      : b_(b), row_(row), sink_(sink), growth_(growth), bound_(b.slotWith(b.integer(kScalarBytes))) {
    for (std::size_t i = 0; i < row.type()->parts.size(); ++i) {
      fields_.push_back(isOpen(i) ? Field() : Field::of(b, row.get(i), row.type()->parts[i]));
      if (!isOpen(i)) countField(fields_.back(), b.integer(1));
    }
  }

  [[nodiscard]] bool isOpen(std::size_t column) const { return sink_.open.contains(column); }
  [[nodiscard]] OpenCells openAt(std::size_t column) const {
    return {b_, sink_.open.at(column), row_.get(column), row_.type()->parts[column]};
  }

  void count(llvm::Value* bytes) { b_.addTo(bound_, bytes); }

  /// Counts the values of open columns, but not their nulls.
  void countCells(const OpenCells& open) {
    if (!open.fillsWithNull())
      withField(open, open.fill(), [&](const Field& field) { countField(field, open.count()); });
    open.forEachCell([&](llvm::Value*, llvm::Value* value) {
      withField(open, value, [&](const Field& field) { countField(field, b_.integer(1)); });
    });
  }

  void withField(const OpenCells& open, llvm::Value* value, llvm::function_ref<void(const Field&)> use) {
    const Field field = Field::of(b_, value, open.columnType());
    use(field);
    field.finish(b_);
  }

  [[nodiscard]] llvm::Value* reserve() { return b_.call("rt_output_reserve", {b_.task, b_.loadWord(bound_)}); }

  /// `body` must depend on nothing but `name`, the column's type and `extra`.
  void write(std::size_t column, const std::string& name, const Cursor& cursor, llvm::Value* extra,
             llvm::function_ref<void(Builder&, const Cursor&, const Field&, llvm::Value* extra)> body) {
    const Field& field = fields_[column];
    if (field.type != row_.type()->parts[column]) {
      body(b_, cursor, field, extra);
      field.finish(b_);
      return;
    }
    row_.forColumn(column, name, {cursor.address(), extra}, [&](Builder& inner, const Values& at) {
      body(inner, Cursor::at(inner, at[1]), {.value = inner.load(field.type, at[0]), .type = field.type}, at[2]);
    });
  }

 private:
  void countField(const Field& field, llvm::Value* times) {
    llvm::Value* bytes = b_.integer(kScalarBytes);
    if (types::present(field.type)->is(Kind::String)) {
      llvm::Value* size = b_.textSize(field.type->is(Kind::Optional) ? b_.contents(field.value) : field.value);
      bytes = b_.ir.CreateAdd(b_.ir.CreateMul(size, b_.integer(growth_)), bytes);
    }
    count(b_.ir.CreateMul(bytes, times));
  }

  Builder& b_;
  const Row& row_;
  const plan::Sink& sink_;
  std::int64_t growth_;
  llvm::Value* bound_;
  std::vector<Field> fields_;
};

}  // namespace

void writeCsvRow(Builder& b, const Row& row, const plan::Sink& sink) {
  TextRow text(b, row, sink, 2);
  llvm::Value* fieldCount = b.integer(std::ssize(row.type()->parts) - std::ssize(sink.open));
  for (const std::size_t column : std::views::keys(sink.open)) {
    const OpenCells open = text.openAt(column);
    text.countCells(open);
    text.count(b.ir.CreateMul(open.count(), b.call("rt_csv_null_bound", {b.task})));
    fieldCount = b.ir.CreateAdd(fieldCount, open.count());
  }
  llvm::Value* separator = b.call("rt_separator", {b.task});
  llvm::Value* begin = text.reserve();
  const Cursor cursor(b, begin);
  for (std::size_t i = 0; i < row.type()->parts.size(); ++i) {
    if (!text.isOpen(i)) {
      text.write(i, "write_field", cursor, separator, writeCsvField);
      continue;
    }
    const OpenCells open = text.openAt(i);
    const auto write = [&](llvm::Value*, llvm::Value* value) {
      text.withField(open, value, [&](const Field& field) { writeCsvField(b, cursor, field, separator); });
    };
    const auto writeNulls = [&](llvm::Value* count) { cursor.put("rt_csv_write_nulls", {b.task, count}); };
    open.fillsWithNull() ? open.forEachColumn(write, writeNulls) : open.forEachColumn(write);
  }
  b.call("rt_output_row", {b.task, begin, b.ir.CreatePtrAdd(cursor.position(), b.integer(-1)), fieldCount});
}

void writeJsonRow(Builder& b, const Row& row, const plan::Sink& sink) {
  const std::vector<std::string>& names = row.type()->names;
  TextRow text(b, row, sink, rt::kMaxJsonEscapeBytes);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!text.isOpen(i)) {
      text.count(b.integer(std::ssize("," + jsonLabel(names[i]))));
      continue;
    }
    const OpenCells open = text.openAt(i);
    text.countCells(open);
    b.forRange(b.integer(0), open.count(), [&](llvm::Value* number) {
      text.count(b.ir.CreateAdd(b.ir.CreateMul(b.textSize(open.nameOf(number)), b.integer(rt::kMaxJsonEscapeBytes)),
                                b.integer(kScalarBytes)));
    });
  }
  llvm::Value* members = b.call("rt_json_begin_row", {text.reserve(), b.task});
  const Cursor cursor(b, members);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!text.isOpen(i)) {
      text.write(i, "write_member", cursor, b.module.string("," + jsonLabel(names[i])),
                 [](Builder& inner, const Cursor& at, const Field& field, llvm::Value* label) {
                   at.put("rt_put_bytes", {label});
                   writeJsonValue(inner, at, field);
                 });
      continue;
    }
    const OpenCells open = text.openAt(i);
    open.forEachColumn([&](llvm::Value* number, llvm::Value* value) {
      cursor.put("rt_put_byte", {b.integer(',')});
      cursor.put("rt_json_write_string", {open.nameOf(number)});
      cursor.put("rt_put_byte", {b.integer(':')});
      text.withField(open, value, [&](const Field& field) { writeJsonValue(b, cursor, field); });
    });
  }
  b.call("rt_json_end_row", {b.task, members, cursor.position()});
}

}  // namespace millrace::codegen
