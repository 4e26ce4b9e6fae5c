#include "runtime/updates/manifest.h"

#include <algorithm>
#include <charconv>
#include <format>
#include <ranges>
#include <span>

#include "runtime/abi/error.h"

namespace millrace::rt {
namespace {

constexpr std::string_view kFormatName = "millrace roll-up ";
constexpr std::string_view kVersion = "1";

std::string takeWord(std::string_view& line) {
  const std::string_view word = line.substr(0, line.find(' '));
  line.remove_prefix(std::min(word.size() + 1, line.size()));
  return std::string(word);
}

/// False if it is no line of a manifest.
bool takeLine(std::string_view line, Manifest& manifest) {
  const std::string kind = takeWord(line);
  if (kind == "column") {
    manifest.columns.emplace_back(line);
  } else if (kind == "key") {
    manifest.key.emplace_back(line);
  } else if (kind == "share") {
    const std::string table = takeWord(line);
    const std::string digits = takeWord(line);
    std::int64_t rank = 0;
    return std::from_chars(digits.data(), digits.data() + digits.size(), rank).ec == std::errc() &&
           manifest.shares.try_emplace({.rank = rank, .text = std::string(line)}, table).second;
  } else if (kind == "batches") {
    manifest.batchType = line;
  } else if (kind == "base" || kind == "rests") {
    (kind == "base" ? manifest.base : manifest.rests) = line;
  } else {
    return false;
  }
  return true;
}

}  // namespace

bool isTableName(const std::string& name) {
  return name.size() == 16 && name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

Manifest Manifest::parse(const std::string& text, const std::string& place) {
  std::vector<std::string_view> lines;
  for (const auto line : std::views::split(text, '\n')) lines.emplace_back(line);
  if (!lines.empty() && lines.front().starts_with(kFormatName) &&
      lines.front().substr(kFormatName.size()) != kVersion) {
    throw JobError(place + " has format version " + showValue(lines.front().substr(kFormatName.size())) +
                   ", and this Millrace knows only 1\nhelp: update it with the Millrace that wrote it, or a later one");
  }
  Manifest manifest;
  const bool isWhole = text.starts_with(kFormatName) && text.ends_with("\nend\n") &&
                       std::ranges::all_of(std::span(lines).subspan(1, lines.size() - 3),
                                           [&](std::string_view line) { return takeLine(line, manifest); });
  if (!isWhole || !std::ranges::all_of(manifest.tables(), isTableName))
    throw JobError("the manifest in " + place + " is damaged");
  return manifest;
}

std::string Manifest::spell() const {
  std::string text = std::format("{}{}\n", kFormatName, kVersion);
  for (const std::string& column : columns) text += "column " + column + "\n";
  for (const std::string& name : key) text += "key " + name + "\n";
  text += "batches " + batchType + "\n";
  if (!base.empty()) text += "base " + base + "\n";
  for (const auto& [batch, table] : shares) text += std::format("share {} {} {}\n", table, batch.rank, batch.text);
  if (!rests.empty()) text += "rests " + rests + "\n";
  return text + "end\n";
}

std::vector<std::string> Manifest::tables() const {
  std::vector<std::string> names(std::from_range, std::views::values(shares));
  for (const std::string& name : {base, rests}) {
    if (!name.empty()) names.push_back(name);
  }
  return names;
}

}  // namespace millrace::rt
