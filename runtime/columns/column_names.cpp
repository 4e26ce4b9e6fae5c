#include "runtime/columns/column_names.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "runtime/abi/error.h"

namespace millrace::rt {

namespace {

using FieldsByName = std::unordered_map<std::string, std::vector<std::uint32_t>>;

std::string withoutOuterSpaces(std::string name) {
  name.erase(name.find_last_not_of(" \t") + 1);
  return name.erase(0, name.find_first_not_of(" \t"));
}

std::string describeMissing(const std::string& column, std::span<const std::string> header) {
  constexpr std::size_t kMaxListed = 50;
  std::string message = "there is no column `" + printable(column) + "`; the header has ";
  for (std::size_t i = 0; i < std::min(header.size(), kMaxListed); ++i)
    message += (i == 0 ? "" : ", ") + showValue(header[i]);
  if (header.size() > kMaxListed) message += " and " + std::to_string(header.size() - kMaxListed) + " more";
  return message;
}

std::string describeAmbiguous(const std::string& column, std::span<const std::string> header,
                              std::span<const std::uint32_t> fields) {
  const auto show = [&](std::uint32_t field) {
    return std::to_string(field + 1) + " (" + showValue(header[field]) + ")";
  };
  return "`" + printable(column) + "` could be column " + show(fields[0]) + " or column " + show(fields[1]) +
         "\nhelp: declare the second too, as `" + printable(usableNames(header)[fields[1]]) +
         "`; or to take the columns by position, pass header=false, skip=1";
}

Binding bindByName(std::span<const std::string> columns, std::span<const std::string> header) {
  FieldsByName exact;
  for (const std::string& column : columns) exact[column];
  FieldsByName loose;
  for (std::uint32_t field = 0; field < header.size(); ++field) {
    const auto wanted = exact.find(header[field]);
    (wanted != exact.end() ? wanted->second : loose[looseName(header[field])]).push_back(field);
  }

  std::vector<std::uint32_t> positions;
  for (const std::string& column : columns) {
    std::vector<std::uint32_t>& fields = exact[column].empty() ? loose[looseName(column)] : exact[column];
    if (fields.empty()) return std::unexpected(describeMissing(column, header));
    if (fields.size() > 1) return std::unexpected(describeAmbiguous(column, header, fields));
    positions.push_back(fields.front());
    fields.clear();
  }
  return positions;
}

}  // namespace

std::string looseName(std::string_view name) {
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name), &bytes, UTF8PROC_CASEFOLD);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(bytes, &std::free);
  return withoutOuterSpaces(size < 0 ? std::string(name) : std::string(bytes, bytes + size));
}

Binding bindColumns(std::span<const std::string> columns, std::span<const std::string> header) {
  Binding plain = bindByName(columns, header);
  if (plain) return plain;
  // A name that was made up counts only if the script uses it, or else a repeated name would quietly mean the first.
  const std::unordered_set<std::string_view> wanted(columns.begin(), columns.end());
  std::vector<std::string> names = usableNames(header);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!wanted.contains(names[i])) names[i] = header[i];
  }
  Binding renamed = bindByName(columns, names);
  return renamed ? renamed : plain;
}

Binding bindGuessedColumns(std::span<const std::string> columns, std::span<const std::string> header,
                           std::span<const std::string> others) {
  const std::string help =
      "\nhelp: without `columns=`, every file must have the same columns; with it, any others are passed over";
  const std::vector<std::string> names = usableNames(header);
  Binding positions = bindByName(columns, names);
  if (!positions) return std::unexpected(positions.error() + help);
  std::vector<bool> isBound(header.size());
  for (const std::uint32_t field : *positions) isBound[field] = true;
  for (std::size_t field = 0; field < header.size(); ++field) {
    if (isBound[field] || std::ranges::contains(others, names[field])) continue;
    return std::unexpected("the column " + showValue(header[field]) +
                           " is not in the file that the columns were taken from" + help);
  }
  return positions;
}

std::vector<std::string> usableNames(std::span<const std::string> header) {
  std::vector<std::string> names;
  for (const std::string& name : header) names.push_back(withoutOuterSpaces(name));
  std::unordered_set<std::string> taken(names.begin(), names.end());
  std::unordered_set<std::string> seen{""};
  std::unordered_map<std::string, int> renamed;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (seen.insert(names[i]).second) continue;
    if (names[i].empty()) names[i] = "column_" + std::to_string(i + 1);
    const std::string stem = names[i];
    while (!taken.insert(names[i]).second) names[i] = stem + "_" + std::to_string(++renamed[stem] + 1);
  }
  return names;
}

}  // namespace millrace::rt
