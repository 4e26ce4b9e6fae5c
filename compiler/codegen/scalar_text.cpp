#include "compiler/codegen/scalar_text.h"

namespace millrace::codegen {

llvm::Value* parseScalar(Builder& b, llvm::Value* text, Type type) {
  llvm::Type* stored = type->is(Kind::Bool) ? b.ir.getInt8Ty() : b.module.typeOf(type);
  llvm::Value* result = b.slot(stored);
  llvm::Value* isValid = type->is(Kind::Decimal) ? b.call("rt_parse_decimal", {text, b.integer(type->scale), result})
                                                 : b.call("rt_parse_" + types::spell(type), {text, result});
  llvm::Value* value = b.ir.CreateLoad(stored, result);
  return b.record({isValid, type->is(Kind::Bool) ? b.ir.CreateIsNotNull(value) : value});
}

void writeScalar(Builder& b, const Cursor& cursor, llvm::Value* value, Type type) {
  if (type->is(Kind::Decimal)) {
    cursor.put("rt_write_decimal", {value, b.integer(type->scale)});
  } else {
    cursor.put("rt_write_" + types::spell(type), {value});
  }
}

void writeJsonScalar(Builder& b, const Cursor& cursor, llvm::Value* value, Type type) {
  if (type->isTime()) cursor.put("rt_put_byte", {b.integer('"')});
  type->is(Kind::Float) ? cursor.put("rt_json_write_float", {value}) : writeScalar(b, cursor, value, type);
  if (type->isTime()) cursor.put("rt_put_byte", {b.integer('"')});
}

}  // namespace millrace::codegen
