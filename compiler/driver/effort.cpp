#include "compiler/driver/effort.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "runtime/abi/error.h"
#include "runtime/columns/file_format.h"
#include "runtime/storage/path_pattern.h"
#include "runtime/storage/staging.h"

namespace millrace {

namespace {

/// Up to here, optimised code would save only a few milliseconds.
constexpr std::size_t kFewBytes = std::size_t{4} << 20;
/// The same where a join may give far more rows than it takes.
constexpr std::size_t kFewBytesToJoin = std::size_t{16} << 10;
/// Well short of where the two ways of compiling take as long in all, since a block may do much for each byte.
constexpr std::size_t kMostBytes = std::size_t{32} << 20;
constexpr std::size_t kLikelyCompression = 8;

bool mayRunLong(const tree::Program& program) {
  const auto isOpenLoop = [](const tree::Node& node) {
    return node.is<tree::Loop>() && node.as<tree::Loop>()->mayNeverEnd;
  };
  return program.countsFreely || std::ranges::any_of(program.nodes, isOpenLoop) ||
         std::ranges::any_of(program.functions, &tree::Function::isRecursive);
}

/// Anything past kMostBytes stands for much, or for unknown.
std::size_t bytesIn(const std::string& pattern) {
  std::size_t total = 0;
  const std::vector<std::string> paths = rt::expandPattern(pattern, rt::Staging());
  for (const std::string& path : paths) {
    std::error_code error;
    const std::size_t size = std::filesystem::file_size(path, error);
    const auto [format, compression] = rt::formatOfPath(path);
    const bool isPacked = format == rt::Format::Parquet || compression != rt::Compression::None;
    total += error ? kMostBytes + 1 : size * (isPacked ? kLikelyCompression : 1);
    if (total > kMostBytes) break;
  }
  return paths.empty() ? kMostBytes + 1 : total;
}

}  // namespace

Effort effortFor(const tree::Program& program, const plan::Plan& plan, Constants& constants, std::size_t heldBytes) {
  // Tests set it, so that any script meets both kinds of code.
  if (const char* asked = std::getenv("MILLRACE_OPTIMIZE"))
    return std::string_view(asked) == "0" ? Effort::Quick : Effort::Full;
  if (mayRunLong(program)) return Effort::Full;
  std::size_t bytes = heldBytes;
  for (const plan::Table& table : plan.tables) {
    const auto* read = std::get_if<plan::ReadFiles>(&table.step);
    if (read == nullptr) continue;
    const std::optional<Constants::Value> patterns = constants.lookUp(read->options.at("source"));
    if (!patterns) return Effort::Full;
    try {
      for (const std::string& pattern : *patterns) bytes += bytes > kMostBytes ? 0 : bytesIn(pattern);
    } catch (const rt::JobError&) {
      return Effort::Full;
    }
  }
  if (bytes > kMostBytes) return Effort::Full;
  const bool joins = std::ranges::any_of(plan.tables, [](const plan::Table& table) {
    const auto* join = std::get_if<plan::Join>(&table.step);
    return join != nullptr && !join->onlyFilters();
  });
  return bytes > (joins ? kFewBytesToJoin : kFewBytes) ? Effort::QuickAtFirst : Effort::Quick;
}

}  // namespace millrace
