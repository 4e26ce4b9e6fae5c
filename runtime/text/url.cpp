#include "runtime/text/url.h"

#include <arpa/inet.h>

#include <algorithm>
#include <charconv>
#include <string>
#include <utility>

#include "runtime/values/ascii.h"
#include "runtime/values/text.h"
#include "runtime/values/text_builder.h"

namespace millrace::rt {
namespace {

/// Whether `marks` gives a bit for some byte of `text`.
bool hasAny(Str text, auto marks) {
  for (std::size_t block = 0; block < text.size; block += 32) {
    if ((marks(ByteVector<32>(text.data + block)) & lowBits(text.size - block)) != 0) return true;
  }
  return false;
}

/// IPv6, perhaps with a `%zone`, or RFC 3986's `v1.anything` for later versions.
bool isBracketedAddress(std::string_view host) {
  if (host.starts_with('v')) {
    const std::size_t dot = host.find_first_not_of("0123456789abcdefABCDEF", 1);
    return dot > 1 && dot < host.size() - 1 && host[dot] == '.';
  }
  in6_addr address{};
  return !host.ends_with('%') && !host.contains('\0') &&
         inet_pton(AF_INET6, std::string(host.substr(0, host.find('%'))).c_str(), &address) == 1;
}

}  // namespace

Str rt_url_clean(Task& task, Str text) {
  std::int64_t begin = 0;
  while (std::cmp_less(begin, text.size) && static_cast<unsigned char>(text.data[begin]) <= ' ') ++begin;
  if (!hasAny(text, [](const auto& bytes) { return bytes.between('\t', '\r'); })) {
    return rt_str_between(text, begin, text.size);
  }
  Str clean = allocateText(task, text.size);
  const auto isKept = [](char c) { return c != '\t' && c != '\n' && c != '\r'; };
  endTextAt(clean, std::copy_if(text.data + begin, text.data + text.size, writableData(clean), isKept));
  return clean;
}

std::int64_t rt_url_scheme_end(Str url) {
  const std::string_view text = url.view();
  const auto* const end = std::ranges::find_if_not(
      text, [](char c) { return ascii::isAlphanumeric(c) || c == '+' || c == '-' || c == '.'; });
  return end != text.end() && *end == ':' && ascii::isLetter(text.front()) ? end - text.begin() : -1;
}

std::int64_t rt_url_host_begin(Str authority) {
  if (!hasAny(authority, [](const auto& bytes) { return bytes.equalTo('@'); })) return 0;
  return static_cast<std::int64_t>(authority.view().rfind('@')) + 1;
}

std::int64_t rt_url_host_end(Str authority, std::int64_t hostBegin) {
  const std::string_view rest = borrow(authority, hostBegin, authority.size).view();
  if (!hasAny(authority, [](const auto& bytes) { return bytes.equalTo('[') | bytes.equalTo(']'); })) {
    return hostBegin + static_cast<std::int64_t>(std::min(rest.find(':'), rest.size()));
  }
  const std::size_t closing = rest.find(']');
  if (!rest.starts_with('[') || closing == std::string_view::npos) return -1;
  const bool endsThere = closing + 1 == rest.size() || rest[closing + 1] == ':';
  return endsThere && isBracketedAddress(rest.substr(1, closing - 1))
             ? hostBegin + static_cast<std::int64_t>(closing) + 1
             : -1;
}

std::int64_t rt_url_port(Str digits) {
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.data, digits.data + digits.size, port);
  return error == std::errc{} && end == digits.data + digits.size ? port : -1;
}

void rt_fail_url(Task& /*task*/, Site site, Str text) {
  raise(site, "bad URL " + showValue(text.view()) +
                  ": a port must be a number from 0 to 65535, and brackets must hold an IPv6 address"
                  "\nhelp: `try_parse_url` gives null instead");
}

}  // namespace millrace::rt
