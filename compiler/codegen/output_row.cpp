#include "compiler/codegen/output_row.h"

#include "compiler/codegen/open_cells.h"
#include "compiler/codegen/row_records.h"
#include "compiler/codegen/text_row.h"

namespace millrace::codegen {

namespace {

using rt::RowForm;

void writeRowRecord(Builder& b, const Row& row, const plan::Sink& sink) {
  const std::vector<Type>& columns = row.type()->parts;
  const auto openAt = [&](std::size_t i) { return OpenCells(b, sink.open.at(i), row.get(i), columns[i]); };
  llvm::Value* bound = b.slotWith(b.integer(0));
  const auto count = [&](llvm::Value* value, Type type) {
    b.addTo(bound, encodedBound(b, value, type, Encoding::Payload));
  };
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (sink.open.contains(i)) {
      openAt(i).forEachColumn([&](llvm::Value*, llvm::Value* value) { count(value, sink.open.at(i).columnType()); });
    } else {
      count(row.get(i), columns[i]);
    }
  }
  writeRecord(
      b, b.loadWord(bound), [](const Cursor&) {},
      [&](const Cursor& cursor) {
        for (std::size_t i = 0; i < columns.size(); ++i) {
          if (sink.open.contains(i)) {
            openAt(i).forEachColumn([&](llvm::Value*, llvm::Value* value) {
              cursor.encode(value, sink.open.at(i).columnType(), Encoding::Payload);
            });
          } else {
            encodeColumn(cursor, row, i, Encoding::Payload);
          }
        }
      });
}

void writeAs(RowForm form, Builder& b, const Row& row, const plan::Sink& sink) {
  if (form == RowForm::Delimited) writeCsvRow(b, row, sink);
  if (form == RowForm::JsonLines) writeJsonRow(b, row, sink);
  if (form == RowForm::Records) writeRowRecord(b, row, sink);
}

}  // namespace

void writeOutputRow(Builder& b, const Row& row, const plan::Sink& sink) {
  const RowForm first = *sink.forms.begin();
  if (sink.forms.size() == 1) {
    writeAs(first, b, row, sink);
    return;
  }
  // The other forms are a function of their own, so that they take no registers from the loop of the first.
  llvm::Function* others =
      b.module.define("write_other", nullptr, {b.module.pointer()}, [&](Builder& inner, const Values& at) {
        const Row same(inner, row.type(), at[0]);
        inner.ifElse(
            inner.ir.CreateICmpEQ(inner.call("rt_row_form", {inner.task}),
                                  inner.integer(std::to_underlying(RowForm::Records))),
            [&] { writeAs(RowForm::Records, inner, same, sink); },
            [&] { writeAs(RowForm::JsonLines, inner, same, sink); });
        return nullptr;
      });
  others->addFnAttr(llvm::Attribute::NoInline);
  b.ifElse(
      b.ir.CreateICmpEQ(b.call("rt_row_form", {b.task}), b.integer(std::to_underlying(first))),
      [&] { writeAs(first, b, row, sink); },
      [&] {
        b.call(others, {Row::isWide(row.type()) ? row.address() : b.slotWith(b.load(row.type(), row.address()))});
      });
}

}  // namespace millrace::codegen
