#include "compiler/codegen/parse_field.h"

#include "compiler/codegen/scalar_text.h"
#include "runtime/abi/source.h"

namespace millrace::codegen {

namespace {

/// As parseScalar, by the rules of runtime/columns/fields.h, or the stricter ones of guessed_fields.h.
llvm::Value* parseAsField(Builder& b, llvm::Value* text, Type type, bool isGuessed) {
  if (!type->isTime() && !type->is(Kind::Float) && !(isGuessed && type->isNumber())) return parseScalar(b, text, type);
  llvm::Value* result = b.slot(b.module.typeOf(type));
  const std::string name = types::spell(type);
  llvm::Value* isValid = b.call(isGuessed ? "rt_parse_guessed_" + name : "rt_parse_" + name + "_field", {text, result});
  return b.record({isValid, b.load(type, result)});
}

}  // namespace

llvm::Value* parseField(Builder& b, llvm::Value* text, Type type, llvm::Value* column, bool isGuessed) {
  const Type present = types::present(type);
  const auto parse = [&] {
    if (present->is(Kind::String)) return text;
    llvm::Value* parsed = parseAsField(b, text, present, false);
    b.ifRarely(b.ir.CreateNot(b.isPresent(parsed)), [&] { b.raise("rt_bad_field", {text, column}); });
    return b.contents(parsed);
  };
  if (type == present) return parse();
  const auto empty = [&] {
    if (!present->is(Kind::String)) return static_cast<llvm::Value*>(b.module.zero(type));
    return b.record({b.call("rt_field_is_quoted", {text}), text});
  };
  const auto filled = [&] {
    if (!isGuessed || present->is(Kind::String)) return b.wrap(parse());
    llvm::Value* parsed = parseAsField(b, text, present, true);
    const auto blank = [&] {
      b.call("rt_require_blank", {text, column});
      return empty();
    };
    return b.choose(b.isPresent(parsed), [&] { return b.wrap(b.contents(parsed)); }, blank);
  };
  return b.choose(b.ir.CreateIsNull(b.textSize(text)), empty, filled);
}

llvm::Value* parseFieldWithoutBranch(Builder& b, llvm::Value* text, Type type, llvm::Value* column, bool isGuessed) {
  if (!type->is(Kind::Optional) || !type->item()->isNumber()) return parseField(b, text, type, column, isGuessed);
  llvm::Value* isFilled = b.ir.CreateIsNotNull(b.textSize(text));
  llvm::Constant* zero = b.module.string("0");
  llvm::Value* size = b.pick(isFilled, b.textSize(text), b.field(zero, 1));
  b.ir.CreateAssumption(b.ir.CreateIsNotNull(size));
  llvm::Value* parsed =
      parseField(b, b.record({b.pick(isFilled, b.field(text, 0), b.field(zero, 0)), size}), type, column, isGuessed);
  return b.record({b.ir.CreateAnd(isFilled, b.isPresent(parsed)), b.contents(parsed)});
}

llvm::Value* loadCell(Builder& b, llvm::Value* address, Type type) {
  const Type present = types::present(type);
  const auto load = [&]() -> llvm::Value* {
    if (present->is(Kind::Bool)) return b.ir.CreateIsNotNull(b.loadWord(address));
    if (present->isScalar() || present->is(Kind::String)) return b.load(present, address);
    return Cursor(b, b.loadPointer(address)).decode(present, Encoding::Payload);
  };
  if (type == present) return load();
  llvm::Value* isNull =
      b.ir.CreateICmpEQ(b.loadWord(b.offset(address, offsetof(rt::Cell, high))), b.integer(rt::Cell::kNull));
  return b.choose(isNull, [&] { return b.module.zero(type); }, [&] { return b.wrap(load()); });
}

}  // namespace millrace::codegen
