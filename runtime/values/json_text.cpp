#include "runtime/values/json_text.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

#include "runtime/values/byte_vector.h"

namespace millrace::rt {

namespace {

char* writeEscape(char* out, char byte) {
  constexpr std::string_view kNamed = "\"\\\b\f\n\r\t";
  constexpr std::string_view kNames = "\"\\bfnrt";
  constexpr std::string_view kHex = "0123456789abcdef";
  const auto code = static_cast<unsigned char>(byte);
  if (const std::size_t named = kNamed.find(byte); named != std::string_view::npos)
    return std::ranges::copy(std::array{'\\', kNames[named]}, out).out;
  return std::ranges::copy(std::array{'\\', 'u', '0', '0', kHex[code / 16U], kHex[code % 16U]}, out).out;
}

}  // namespace

char* writeJsonCharacters(char* out, Str text) {
  constexpr std::uint32_t kChunk = 32;
  for (std::uint32_t done = 0;;) {
    const ByteVector<kChunk> bytes(text.data + done);
    const std::uint32_t plain = bytesBefore<kChunk>(bytes.between(0, 0x1F) | bytes.equalTo('"') | bytes.equalTo('\\'));
    std::memcpy(out, text.data + done, kChunk);
    if (plain >= text.size - done) [[likely]]
      return out + (text.size - done);
    out += plain;
    done += plain;
    if (plain != kChunk) out = writeEscape(out, text.data[done++]);
  }
}

char* rt_json_write_string(char* out, Str text) {
  *out = '"';
  out = writeJsonCharacters(out + 1, text);
  *out = '"';
  return out + 1;
}

}  // namespace millrace::rt
