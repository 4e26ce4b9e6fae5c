#include "compiler/driver/writes.h"

#include <algorithm>
#include <filesystem>

#include "runtime/formats/file_writer.h"
#include "runtime/storage/path_pattern.h"
#include "runtime/storage/staged_folder.h"

namespace millrace {

std::optional<bool> isFoundBy(const plan::Sink& write, const Constants::Value& patterns, Constants& constants) {
  auto given = constants.evaluate(write.options);
  if (!given) given = constants.evaluate({{"path", write.options.at("path")}});
  if (!given) return std::nullopt;
  const rt::WriteOptions options = rt::WriteOptions::from(*given);
  if (options.path == "-") return false;
  const std::string extension = "." + rt::extensionOf(options.format, options.compression);
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    if (pattern == "-") return false;
    if (!options.isFolder()) return rt::wouldFind(pattern, options.path);
    if (!options.partitionBy.empty() &&
        rt::plainPath(pattern).native().starts_with((rt::plainPath(options.path) / "").native()))
      return true;
    const std::string name = std::filesystem::path(pattern).filename();
    return rt::wouldFind(
        pattern, options.path + (rt::isPartName(name) && name.ends_with(extension) ? name : "part-00000" + extension));
  });
}

}  // namespace millrace
