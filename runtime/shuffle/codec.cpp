#include "runtime/shuffle/codec.h"

#include <algorithm>

#include "runtime/values/text_builder.h"

namespace millrace::rt::codec {

char* putEscapedText(char* cursor, Str text, bool descending) {
  const auto put = [&](int byte) { cursor = rt_put_byte(cursor, descending ? ~byte : byte); };
  for (const char byte : text.view()) {
    if (byte == 0 || byte == kEscape) {
      put(kEscape);
      put(byte + 1);
    } else {
      put(byte);
    }
  }
  put(0);
  return cursor;
}

Str unescapeText(Task& task, const char* key) {
  std::size_t size = 0;
  for (const char* at = key; *at != 0; at += *at == kEscape ? 2 : 1) ++size;
  const Str text = allocateText(task, size);
  std::generate_n(writableData(text), size, [&] {
    const char byte = *key++;
    return byte == kEscape ? static_cast<char>(*key++ - 1) : byte;
  });
  return text;
}

}  // namespace millrace::rt::codec
