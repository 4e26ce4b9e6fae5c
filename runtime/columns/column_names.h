// Which of a file's fields is which of a script's columns.
#pragma once

#include <cstdint>
#include <expected>
#include <span>
#include <string>
#include <vector>

namespace millrace::rt {

/// A header wider than this is some other kind of file, and its names would take many times its size in memory.
inline constexpr std::uint32_t kMaxHeaderFields = 1'000'000;

/// For each column, its field; or else what is wrong.
using Binding = std::expected<std::vector<std::uint32_t>, std::string>;

/// Gives each column the header's field of its name: the exact name, or else one that differs only in case and outer
/// spaces. Each column must have exactly one field, and have it to itself. Blank and repeated names in the header also
/// go by their usableNames().
[[nodiscard]] Binding bindColumns(std::span<const std::string> columns, std::span<const std::string> header);

/// The same by usableNames() alone, where every field must be some column's too, or be among `others`.
[[nodiscard]] Binding bindGuessedColumns(std::span<const std::string> columns, std::span<const std::string> header,
                                         std::span<const std::string> others);

/// Names without outer spaces, no two alike. An empty third is `column_3`, and a second `a` is `a_2`.
[[nodiscard]] std::vector<std::string> usableNames(std::span<const std::string> header);

/// Equal for names that differ only in case and outer spaces.
[[nodiscard]] std::string looseName(std::string_view name);

}  // namespace millrace::rt
