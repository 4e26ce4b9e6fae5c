// An optional starts with a flag that is set for null. In a container each entry follows a set flag, and a clear one
// ends it; a descending key inverts those, so that the longer list comes first.

#include "compiler/codegen/codec.h"

#include "compiler/codegen/containers.h"

namespace millrace::codegen {
namespace {

/// Whether the runtime encodes it whole.
bool hasHelpers(Type type) { return type->isNumeric() || type->isTime() || type->is(Kind::String); }

std::string helperFor(std::string_view verb, Type type, Encoding encoding) {
  std::string subject = type->isWord() ? "int" : types::spell(type);
  if (type->is(Kind::String)) subject = "text";
  if (type->is(Kind::Decimal)) subject = "decimal";
  return std::string(encoding == Encoding::Payload ? "rt_" : "rt_key_") + std::string(verb) + "_" + subject;
}

}  // namespace

llvm::Value* encodedBound(Builder& b, llvm::Value* value, Type type, Encoding encoding) {
  if (type->is(Kind::Decimal)) return b.integer(17);
  // Enough for a number, or for what a string needs besides its bytes.
  llvm::Value* bound = b.integer(hasHelpers(type) ? 9 : 1);
  if (type->is(Kind::String)) {
    return b.ir.CreateAdd(bound, b.ir.CreateShl(b.textSize(value), encoding == Encoding::Payload ? 0 : 1));
  }
  if (type->is(Kind::Optional)) {
    const auto inner = [&] {
      return b.ir.CreateAdd(bound, encodedBound(b, b.contents(value), type->item(), encoding));
    };
    return type->holdsContainer() ? b.choose(b.isPresent(value), inner, [&] { return bound; }) : inner();
  }
  if (type->isContainer()) {
    llvm::Value* total = b.slotWith(bound);
    forEachEntry(b, value, type, [&](llvm::Value* entry) {
      llvm::Value* each = b.ir.CreateAdd(bound, encodedBound(b, entry, types::entry(type), encoding));
      b.addTo(total, each);
    });
    return b.loadWord(total);
  }
  for (std::size_t i = 0; i < type->parts.size(); ++i) {
    bound = b.ir.CreateAdd(bound, encodedBound(b, b.field(value, i), type->parts[i], encoding));
  }
  return bound;
}

void Cursor::put(std::string_view helper, Values arguments) const {
  arguments.insert(arguments.begin(), position());
  moveTo(b_.call(helper, arguments));
}

void Cursor::putFlag(llvm::Value* flag) const { put("rt_put_byte", {b_.ir.CreateZExt(flag, b_.module.word())}); }

llvm::Value* Cursor::getFlag() const { return b_.ir.CreateIsNotNull(b_.call("rt_get_byte", {address_})); }

void Cursor::encode(llvm::Value* value, Type type, Encoding encoding) const {
  const bool isDescending = encoding == Encoding::DescendingKey;
  if (type->is(Kind::Bool)) {
    putFlag(b_.ir.CreateXor(value, b_.ir.getInt1(isDescending)));
  } else if (hasHelpers(type)) {
    put(helperFor("put", type, encoding),
        encoding == Encoding::Payload ? Values{value} : Values{value, b_.ir.getInt1(isDescending)});
  } else if (type->is(Kind::Optional)) {
    putFlag(b_.ir.CreateNot(b_.isPresent(value)));
    b_.ifThen(b_.isPresent(value), [&] { encode(b_.contents(value), type->item(), encoding); });
  } else if (type->isContainer()) {
    forEachEntry(b_, value, type, [&](llvm::Value* entry) {
      putFlag(b_.ir.getInt1(!isDescending));
      encode(entry, types::entry(type), encoding);
    });
    putFlag(b_.ir.getInt1(isDescending));
  } else {
    for (std::size_t i = 0; i < type->parts.size(); ++i) encode(b_.field(value, i), type->parts[i], encoding);
  }
}

llvm::Value* Cursor::decode(Type type, Encoding encoding) const {
  if (type->is(Kind::Bool)) return getFlag();
  if (type->is(Kind::String) && encoding != Encoding::Payload) return b_.call("rt_key_get_text", {b_.task, address_});
  if (hasHelpers(type)) return b_.call(helperFor("get", type, encoding), {address_});
  if (type->is(Kind::Optional)) {
    return b_.choose(
        getFlag(), [&] { return b_.module.zero(type); }, [&] { return b_.wrap(decode(type->item(), encoding)); });
  }
  if (type->isContainer()) {
    llvm::Value* container = b_.slotWith(b_.module.zero(type));
    b_.loopWhile([&] { return getFlag(); },
                 [&] { addEntry(b_, container, type, decode(types::entry(type), encoding)); });
    return b_.loadPointer(container);
  }
  Values fields;
  for (const Type part : type->parts) fields.push_back(decode(part, encoding));
  return b_.record(fields);
}

void Cursor::skipAscendingKey(Type type) const {
  if (type->is(Kind::String)) {
    b_.call("rt_key_skip_text", {address_});
  } else if (type->is(Kind::Optional)) {
    b_.ifThen(b_.ir.CreateNot(getFlag()), [&] { skipAscendingKey(type->item()); });
  } else if (type->is(Kind::List)) {
    b_.loopWhile([&] { return getFlag(); }, [&] { skipAscendingKey(type->item()); });
  } else if (type->is(Kind::Record)) {
    for (const Type part : type->parts) skipAscendingKey(part);
  } else {
    static_cast<void>(decode(type, Encoding::AscendingKey));
  }
}

}  // namespace millrace::codegen
