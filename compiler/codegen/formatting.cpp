#include "compiler/codegen/formatting.h"

#include <algorithm>
#include <format>

#include "compiler/codegen/codec.h"
#include "compiler/codegen/containers.h"
#include "compiler/codegen/references.h"
#include "compiler/codegen/scalar_text.h"
#include "runtime/memory/block.h"
#include "runtime/values/json_text.h"

namespace millrace::codegen {
namespace {

class TextWriter {
 public:
  TextWriter(Builder& b, llvm::Value* text) : b_(b), text_(text) {}

  /// Inside JSON, strings, dates and timestamps are quoted.
  void value(llvm::Value* value, Type type, bool inJson) {
    if (type->is(Kind::Optional)) {
      b_.ifElse(
          b_.isPresent(value), [&] { this->value(b_.contents(value), type->item(), inJson); },
          [&] { literal("null"); });
    } else if (type->is(Kind::Bool)) {
      b_.ifElse(value, [&] { literal("true"); }, [&] { literal("false"); });
    } else if (type->is(Kind::Float) && inJson) {
      append("rt_json_append_float", value);
    } else if (type->isNumber()) {
      append(type->is(Kind::Int) ? "rt_text_append_int" : "rt_text_append_float", value);
    } else if (type->isScalar()) {
      scalar(value, type, inJson);
    } else if (type->is(Kind::String)) {
      append(inJson ? "rt_text_append_json" : "rt_text_append", value);
    } else if (!type->is(Kind::Never)) {
      const auto body = [&](Builder& inner, const Values& arguments) -> llvm::Value* {
        TextWriter writer(inner, arguments[0]);
        type->is(Kind::Record) ? writer.record(arguments[1], type) : writer.container(arguments[1], type);
        return nullptr;
      };
      b_.call(b_.module.defineOnce("json", type, nullptr, {b_.module.pointer(), value->getType()}, body),
              {text_, value});
    }
  }

 private:
  void append(std::string_view helper, llvm::Value* value) { b_.call(helper, {b_.task, text_, value}); }
  void literal(std::string_view text) { append("rt_text_append", b_.module.string(text)); }

  void scalar(llvm::Value* value, Type type, bool inJson) {
    llvm::Value* room = b_.slot(llvm::ArrayType::get(b_.ir.getInt8Ty(), kScalarBytes + rt::kPadding));
    const Cursor cursor(b_, room);
    (inJson ? writeJsonScalar : writeScalar)(b_, cursor, value, type);
    append("rt_text_append", b_.textBetween(room, cursor.position()));
  }

  void record(llvm::Value* fields, Type type) {
    const char* opening = type->isTuple() ? "[" : "{";
    if (type->parts.empty()) literal(opening);
    for (std::size_t i = 0; i < type->parts.size(); ++i) {
      literal((i == 0 ? opening : ",") + (type->isTuple() ? "" : jsonLabel(type->names[i])));
      value(b_.field(fields, i), type->parts[i], true);
    }
    literal(type->isTuple() ? "]" : "}");
  }

  void container(llvm::Value* entries, Type type) {
    const bool isDict = type->is(Kind::Dict);
    literal(isDict ? "{" : "[");
    llvm::Value* needsComma = b_.slotWith(b_.ir.getFalse());
    forEachEntry(b_, entries, type, [&](llvm::Value* entry) {
      b_.ifThen(b_.load(types::boolean(), needsComma), [&] { literal(","); });
      b_.store(needsComma, b_.ir.getTrue());
      if (isDict) key(b_.field(entry, 0), type->item());
      value(isDict ? b_.field(entry, 1) : entry, type->parts.back(), true);
    });
    literal(isDict ? "}" : "]");
  }

  void key(llvm::Value* name, Type type) {
    llvm::Value* spelt = toText(b_, name, type);
    value(spelt, types::string(), true);
    release(b_, spelt, types::string());
    literal(":");
  }

  Builder& b_;
  llvm::Value* text_;
};

}  // namespace

void appendText(Builder& b, llvm::Value* text, llvm::Value* value, Type type) {
  TextWriter(b, text).value(value, type, false);
}

llvm::Value* toText(Builder& b, llvm::Value* value, Type type) {
  if (type->is(Kind::String)) return retain(b, value, type);
  llvm::Value* text = b.slotWith(b.module.string(""));
  appendText(b, text, value, type);
  return b.load(types::string(), text);
}

std::string jsonLabel(const std::string& name) {
  std::string label((name.size() * rt::kMaxJsonEscapeBytes) + rt::kPadding + 2, '\0');
  label.resize(rt::rt_json_write_string(label.data(), rt::PaddedText(name).str()) - label.data());
  return label + ":";
}

}  // namespace millrace::codegen
