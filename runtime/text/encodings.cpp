#include "runtime/text/encodings.h"

#include <simdutf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <expected>
#include <string>

#include "runtime/values/ascii.h"
#include "runtime/values/text.h"
#include "runtime/values/text_builder.h"

namespace millrace::rt {
namespace {

/// A decoded string, or why there is none.
using Decoded = std::expected<Str, const char*>;

template <typename T>
constexpr std::array<T, 256> tabulate(T (*valueOf)(char)) {
  std::array<T, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) table[byte] = valueOf(static_cast<char>(byte));
  return table;
}

/// By a table, since whether a digit is a letter cannot be predicted. Negative unless both are hexadecimal digits.
int hexPairValue(const char* digits) {
  static constexpr auto kValues =
      tabulate<int>([](char c) { return ascii::hexValue(c) < 0 ? -256 : ascii::hexValue(c); });
  return (kValues[static_cast<unsigned char>(digits[0])] * 16) + kValues[static_cast<unsigned char>(digits[1])];
}

Decoded discard(Task& task, Str bytes, const char* why) {
  rt_str_release(task, bytes);
  return std::unexpected(why);
}

Decoded requireUtf8(Task& task, Str bytes) {
  const bool isShortAscii = bytesBefore<64>(ByteVector<64>(bytes.data).nonAscii()) >= bytes.size;
  if (isShortAscii || simdutf::validate_utf8(bytes.data, bytes.size)) return bytes;
  return discard(task, bytes, "the bytes that it stands for are not UTF-8");
}

Decoded decodeBase64(Task& task, Str text) {
  Str bytes = allocateText(task, simdutf::maximal_binary_length_from_base64(text.data, text.size));
  const simdutf::result done =
      simdutf::base64_to_binary(text.data, text.size, writableData(bytes), simdutf::base64_default_or_url);
  if (done.error == simdutf::INVALID_BASE64_CHARACTER) return discard(task, bytes, "a character is out of place");
  if (done.error != simdutf::SUCCESS) return discard(task, bytes, "it is cut short");
  endTextAt(bytes, bytes.data + done.count);
  return requireUtf8(task, bytes);
}

Decoded decodeHex(Task& task, Str text) {
  if (text.size % 2 != 0) return std::unexpected("its length is odd");
  const Str bytes = allocateText(task, text.size / 2);
  int least = 0;
  for (std::size_t i = 0; i < bytes.size; ++i) {
    const int value = hexPairValue(text.data + (2 * i));
    least = std::min(least, value);
    writableData(bytes)[i] = static_cast<char>(value);
  }
  return least < 0 ? discard(task, bytes, "a character is not a hexadecimal digit") : requireUtf8(task, bytes);
}

Decoded decodeUrl(Task& task, Str text, bool plus) {
  constexpr std::uint32_t kStride = 32;
  const char* in = text.data;
  const char* const end = in + text.size;
  const auto plainBytes = [&](const char* from) {
    const ByteVector<kStride> ahead(from);
    return std::min<std::ptrdiff_t>(bytesBefore<kStride>(ahead.equalTo('%') | ahead.equalTo(plus ? '+' : '%')),
                                    end - from);
  };
  const char* firstEscape = in;
  while (plainBytes(firstEscape) == kStride) firstEscape += kStride;
  if (firstEscape + plainBytes(firstEscape) == end) return share(text);

  Str bytes = allocateText(task, text.size + kStride);
  char* out = writableData(bytes);
  while (in < end) {
    const std::ptrdiff_t plain = plainBytes(in);
    std::memcpy(out, in, kStride);
    in += plain;
    out += plain;
    if (plain == kStride || in == end) continue;
    if (const int value = hexPairValue(in + 1); *in == '%' && end - in > 2 && value >= 0) {
      *out++ = static_cast<char>(value);
      in += 3;
    } else {
      *out++ = *in++ == '+' ? ' ' : '%';
    }
  }
  endTextAt(bytes, out);
  return requireUtf8(task, bytes);
}

Str orRaise(const Decoded& decoded, Site site, Str text, const char* function) {
  if (decoded) return *decoded;
  raise(site, "cannot decode " + showValue(text.view()) + ": " + decoded.error() + "\nhelp: `try_" + function +
                  "` gives null instead");
}

bool orNull(const Decoded& decoded, Str& result) {
  if (decoded) result = *decoded;
  return decoded.has_value();
}

}  // namespace

Str rt_base64_encode(Task& task, Str text, bool urlSafe) {
  const simdutf::base64_options options = urlSafe ? simdutf::base64_url_with_padding : simdutf::base64_default;
  const Str encoded = allocateText(task, simdutf::base64_length_from_binary(text.size, options));
  simdutf::binary_to_base64(text.data, text.size, writableData(encoded), options);
  return encoded;
}

Str rt_base64_decode(Task& task, Site site, Str text) {
  return orRaise(decodeBase64(task, text), site, text, "base64_decode");
}

bool rt_try_base64_decode(Task& task, Str text, Str& result) { return orNull(decodeBase64(task, text), result); }

Str toHex(Task& task, std::string_view bytes) {
  using Eight [[gnu::vector_size(8)]] = unsigned char;
  const Str hex = allocateText(task, 2 * bytes.size());
  for (std::size_t i = 0; i < bytes.size(); i += sizeof(Eight)) {
    Eight eight;
    std::memcpy(&eight, bytes.data() + i, sizeof eight);
    const auto values =
        __builtin_shufflevector(eight >> 4, eight & 15, 0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15);
    const auto digits = values > 9 ? values + ('a' - 10) : values + '0';
    std::memcpy(writableData(hex) + (2 * i), &digits, sizeof digits);
  }
  return hex;
}

Str rt_hex_encode(Task& task, Str text) { return toHex(task, text.view()); }

Str rt_hex_decode(Task& task, Site site, Str text) { return orRaise(decodeHex(task, text), site, text, "hex_decode"); }

bool rt_try_hex_decode(Task& task, Str text, Str& result) { return orNull(decodeHex(task, text), result); }

Str rt_url_encode(Task& task, Str text, Str safe, bool plus) {
  // What each byte becomes: three characters, and how many of them count. No branch depends on the text.
  using Spelling = std::array<char, 4>;
  static constexpr auto kSpellings = tabulate<Spelling>([](char c) {
    constexpr std::string_view kDigits = "0123456789ABCDEF";
    const auto byte = static_cast<unsigned char>(c);
    if (ascii::isAlphanumeric(c) || std::string_view("_.-~").contains(c)) return Spelling{c, 0, 0, 1};
    return Spelling{'%', kDigits[byte / 16U], kDigits[byte % 16U], 3};
  });
  auto spellings = kSpellings;
  for (const char c : safe.view()) {
    if (const auto byte = static_cast<unsigned char>(c); byte < 0x80) spellings[byte] = {c, 0, 0, 1};
  }
  if (plus) spellings[' '] = {'+', 0, 0, 1};

  std::size_t size = 0;
  for (const unsigned char byte : text.view()) size += static_cast<std::size_t>(spellings[byte].back());
  Str encoded = allocateText(task, size + sizeof(Spelling));
  char* out = writableData(encoded);
  for (const unsigned char byte : text.view()) {
    std::memcpy(out, spellings[byte].data(), sizeof(Spelling));
    out += spellings[byte].back();
  }
  endTextAt(encoded, out);
  return encoded;
}

Str rt_url_decode(Task& task, Site site, Str text, bool plus) {
  return orRaise(decodeUrl(task, text, plus), site, text, "url_decode");
}

bool rt_try_url_decode(Task& task, Str text, bool plus, Str& result) {
  return orNull(decodeUrl(task, text, plus), result);
}

}  // namespace millrace::rt
