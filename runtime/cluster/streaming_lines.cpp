#include "runtime/cluster/streaming_lines.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <format>
#include <iterator>

#include "runtime/abi/tuning.h"
#include "runtime/shuffle/record.h"
#include "runtime/storage/input_files.h"
#include "runtime/values/hash.h"

namespace millrace::rt {
namespace {

constexpr std::size_t kCheckDigits = 8;

void appendEscaped(std::string& text, std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  for (const unsigned char byte : bytes) {
    if (byte > ' ' && byte <= '~' && byte != '%') {
      text += static_cast<char>(byte);
    } else {
      text += {'%', kDigits[byte >> 4], kDigits[byte & 15]};
    }
  }
}

char* unescape(std::string_view text, char* to) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<unsigned char>(text[i]);
    if (byte == '%' && i + 2 < text.size())
      i = std::from_chars(&text[i + 1], &text[i + 2] + 1, byte, 16).ptr - text.data() - 1;
    *to++ = static_cast<char>(byte);
  }
  return to;
}

/// Generated code trusts a record, so nothing else must pass for one.
std::string checkOf(std::string_view fields, std::uint64_t fingerprint) {
  const Str text{.data = fields.data(), .size = static_cast<std::uint32_t>(fields.size()), .ownerOffset = 0};
  return std::format("{:08x}", static_cast<std::uint32_t>(rt_hash_combine(rt_hash_long_str(text), fingerprint)));
}

bool readLine(std::string_view line, std::uint64_t fingerprint, Task& writer) {
  const std::string_view fields = line.substr(0, line.size() - std::min(line.size(), kCheckDigits));
  if (std::ranges::count(fields, '\t') != 3 || line.substr(fields.size()) != checkOf(fields, fingerprint)) return false;
  const std::size_t first = fields.find('\t');
  const std::size_t second = fields.find('\t', first + 1);
  char* keyEnd = unescape(fields.substr(0, first), rt_record_begin(writer, std::ssize(fields)));
  keyEnd = unescape(fields.substr(first + 1, second - first - 1), keyEnd);
  rt_record_end(writer, std::ssize(fields), keyEnd,
                unescape(fields.substr(second + 1, fields.size() - second - 2), keyEnd));
  return true;
}

}  // namespace

void appendLine(std::string& lines, std::uint64_t fingerprint, const char* record, std::size_t groupSize,
                std::string_view suffix) {
  const std::size_t start = lines.size();
  const std::string_view key = partsOf(record).key;
  appendEscaped(lines, key.substr(0, groupSize));
  lines += '\t';
  appendEscaped(lines, key.substr(groupSize));
  appendEscaped(lines, suffix);
  lines += '\t';
  appendEscaped(lines, {key.end(), rt_record_next(record)});
  lines += '\t';
  lines += checkOf(std::string_view(lines).substr(start), fingerprint);
  lines += '\n';
}

void readLines(std::uint64_t fingerprint, const std::function<void(Piece)>& take) {
  Task writer;
  std::string unended;
  std::int64_t number = 0;
  const auto add = [&](std::string_view line) {
    ++number;
    if (!readLine(line, fingerprint, writer))
      throw JobError(std::format("line {} of standard input is not one that this job's `--streaming map` wrote: {}",
                                 number, showValue(line)));
    if (writer.output.openBytes() >= tuning().morselBytes) std::ranges::for_each(writer.output.take(), take);
  };
  Pipe input("-", "");
  input.startPass();
  forEachPiece(input, [&](std::string_view bytes) {
    for (std::size_t end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
      add(unended.append(bytes.substr(0, end)));
      unended.clear();
      bytes.remove_prefix(end + 1);
    }
    unended += bytes;
  });
  if (!unended.empty()) add(unended);
  std::ranges::for_each(writer.output.take(), take);
}

}  // namespace millrace::rt
