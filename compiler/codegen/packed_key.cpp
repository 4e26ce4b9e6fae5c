#include "compiler/codegen/packed_key.h"

#include <algorithm>

#include "runtime/shuffle/fold_key.h"

namespace millrace::codegen {

namespace {

constexpr unsigned kWordBytes = sizeof(std::uint64_t);
constexpr unsigned kKeyBytes = rt::FoldKey::kMaxWords * kWordBytes;
constexpr unsigned kLeastTextBytes = 12;

bool isText(Type column) { return types::present(column)->is(Kind::String); }

/// A null becomes zero or an empty string that can be read, so that only its tag sets it apart.
llvm::Value* presentPart(Builder& b, llvm::Value* field, Type type) {
  if (!type->is(Kind::Optional)) return field;
  llvm::Value* nothing = b.integer(0);
  if (isText(type)) {
    llvm::Value* zeros = b.call("rt_leading_mask", {nothing});
    nothing = b.textBetween(zeros, zeros);
  }
  return b.ir.CreateSelect(b.isPresent(field), b.contents(field), nothing);
}

}  // namespace

std::optional<PackedKey> PackedKey::of(Type key) {
  const auto count = static_cast<unsigned>(key->parts.size());
  const auto texts = static_cast<unsigned>(std::ranges::count_if(key->parts, isText));
  const auto words = static_cast<unsigned>(
      std::ranges::count_if(key->parts, [](Type column) { return types::present(column)->isWord(); }));
  const unsigned fixedBytes = (words * kWordBytes) + count + 1;
  if (count < 2 || texts + words != count || fixedBytes + (texts * kLeastTextBytes) > kKeyBytes) return std::nullopt;
  PackedKey packed;
  unsigned offset = 0;
  for (const Type column : key->parts) {
    const unsigned size = isText(column) ? (kKeyBytes - fixedBytes) / texts : kWordBytes;
    packed.places_.push_back({.type = column,
                              .offset = offset,
                              .size = size,
                              .tagOffset = kKeyBytes - 2 - static_cast<unsigned>(packed.places_.size())});
    offset += size;
  }
  return packed;
}

llvm::Value* PackedKey::fits(Builder& b, llvm::Value* key) const {
  llvm::Value* all = b.ir.getTrue();
  for (std::size_t i = 0; i < places_.size(); ++i) {
    if (!isText(places_[i].type)) continue;
    all = b.ir.CreateAnd(all, b.ir.CreateICmpULE(b.textSize(presentPart(b, b.field(key, i), places_[i].type)),
                                                 b.integer(places_[i].size)));
  }
  return all;
}

Values PackedKey::pack(Builder& b, llvm::Value* key) const {
  Values words(rt::FoldKey::kMaxWords, b.integer(0));
  const auto put = [&](llvm::Value* word, unsigned offset) {
    const unsigned index = offset / kWordBytes;
    const unsigned shift = 8 * (offset % kWordBytes);
    words[index] = b.ir.CreateOr(words[index], b.ir.CreateShl(word, shift));
    if (shift != 0 && index + 1 < words.size())
      words[index + 1] = b.ir.CreateOr(words[index + 1], b.ir.CreateLShr(word, 64 - shift));
  };
  const auto wordAt = [&](llvm::Value* address, unsigned offset) {
    return b.ir.CreateAlignedLoad(b.module.word(), b.offset(address, offset), llvm::Align(1));
  };
  for (std::size_t i = 0; i < places_.size(); ++i) {
    const Place& place = places_[i];
    llvm::Value* value = presentPart(b, b.field(key, i), place.type);
    llvm::Value* tag =
        place.type->is(Kind::Optional) ? b.ir.CreateZExt(b.isPresent(b.field(key, i)), b.module.word()) : b.integer(1);
    if (isText(place.type)) {
      tag = b.ir.CreateAdd(tag, b.textSize(value));
      llvm::Value* mask = b.call("rt_leading_mask", {b.textSize(value)});
      for (unsigned done = 0; done < place.size; done += kWordBytes)
        put(b.ir.CreateAnd(wordAt(b.field(value, 0), done), wordAt(mask, done)), place.offset + done);
    } else {
      put(value, place.offset);
    }
    put(tag, place.tagOffset);
  }
  return words;
}

llvm::Value* PackedKey::unpack(Builder& b, llvm::Value* words) const {
  Values fields;
  for (const Place& place : places_) {
    llvm::Value* start = b.offset(words, place.offset);
    llvm::Value* tag =
        b.ir.CreateZExt(b.ir.CreateLoad(b.ir.getInt8Ty(), b.offset(words, place.tagOffset)), b.module.word());
    llvm::Value* size = b.ir.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, tag, b.integer(1));
    llvm::Value* value = isText(place.type) ? b.textBetween(start, b.ir.CreatePtrAdd(start, size))
                                            : b.ir.CreateAlignedLoad(b.module.word(), start, llvm::Align(1));
    fields.push_back(place.type->is(Kind::Optional) ? b.record({b.ir.CreateIsNotNull(tag), value}) : value);
  }
  return b.record(fields);
}

}  // namespace millrace::codegen
