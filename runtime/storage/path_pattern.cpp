#include "runtime/storage/path_pattern.h"

#include <fnmatch.h>

#include <algorithm>
#include <clocale>
#include <filesystem>
#include <set>
#include <span>

#include "runtime/storage/address.h"
#include "runtime/storage/hadoop_files.h"
#include "runtime/storage/partition_path.h"
#include "runtime/storage/staging.h"

namespace millrace::rt {
namespace {

namespace fs = std::filesystem;

/// `?` stands for a character, not a byte, whatever the machine's locale is.
bool matches(const fs::path& pattern, const std::string& name) {
  static auto* const kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto* const previous = uselocale(kUtf8);
  const bool result = fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD) == 0;
  uselocale(previous);
  return result;
}

/// The empty path is the current folder, so that relative patterns give paths without a leading "./".
fs::path orCurrent(const fs::path& folder) { return folder.empty() ? "." : folder; }

/// Whether a file in a table's folder is one that Hadoop, Spark, ODPS or mongodump keeps beside the data.
bool isBookkeeping(std::string_view name, bool isDump) {
  if (name.starts_with('_') && !name.contains('.')) return true;
  return isDump && (name.contains(".metadata.json") || name.starts_with("prelude.json"));
}

class Expansion {
 public:
  explicit Expansion(const Staging& staging) : staging_(staging) {}

  std::vector<std::string> run(const fs::path& pattern) {
    const std::size_t root = hadoopRootSize(pattern.native());
    std::set<fs::path> paths = {pattern.native().substr(0, root)};
    for (const fs::path& part : fs::path(pattern.native().substr(root))) {
      std::set<fs::path> longer;
      for (const fs::path& path : paths) {
        if (isFolder(path)) addMatches(path, part, longer);
      }
      paths = std::move(longer);
    }
    std::set<std::string> files;
    for (const fs::path& path : paths) addFiles(path, files);
    return {files.begin(), files.end()};
  }

 private:
  [[nodiscard]] bool isFolder(const fs::path& path) const { return rt::isFolder(orCurrent(path), staging_); }

  /// A broken link exists, so that reading it is an error rather than a file left out.
  [[nodiscard]] bool exists(const fs::path& path) const {
    if (isHadoopPath(path.native())) return hadoopFiles()->status(path).has_value();
    std::error_code error;
    const fs::file_status status = fs::symlink_status(path, error);
    if (!fs::status_known(status)) failTo("read", path.native(), error.value());
    return (fs::exists(status) && !staging_.removes(path)) || staging_.find(path) != nullptr ||
           staging_.hasFolder(path);
  }

  [[nodiscard]] std::vector<std::string> namesIn(const fs::path& folder) const {
    if (isHadoopPath(folder.native())) return hadoopFiles()->namesIn(folder);
    std::vector<std::string> names = staging_.namesIn(orCurrent(folder));
    std::error_code error;
    for (fs::directory_iterator entry(orCurrent(folder), error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      names.push_back(entry->path().filename());
    }
    const bool isNew = error == std::errc::no_such_file_or_directory && staging_.hasFolder(folder);
    if (error && !isNew) failTo("list", orCurrent(folder).native(), error.value());
    return names;
  }

  [[nodiscard]] std::vector<fs::path> children(const fs::path& folder, const fs::path& pattern) const {
    std::vector<fs::path> paths;
    for (const std::string& name : namesIn(folder)) {
      if (matches(pattern, name) && !staging_.removes(folder / name)) paths.push_back(folder / name);
    }
    return paths;
  }

  void addMatches(const fs::path& folder, const fs::path& part, std::set<fs::path>& paths) const {
    if (exists(folder / part)) {
      paths.insert(folder / part);
    } else if (part == "**") {
      addFoldersFrom(folder, paths);
    } else if (hasWildcards(part)) {
      paths.insert_range(children(folder, part));
    }
  }

  /// Links are not followed, since they may form a cycle.
  void addFoldersFrom(const fs::path& top, std::set<fs::path>& paths) const {
    for (std::vector<fs::path> pending = {top}; !pending.empty();) {
      const fs::path folder = std::move(pending.back());
      pending.pop_back();
      if (!paths.insert(folder).second) continue;
      std::ranges::copy_if(children(folder, "*"), std::back_inserter(pending), [&](const fs::path& child) {
        std::error_code ignored;
        const fs::file_status status = fs::symlink_status(child, ignored);
        return fs::exists(status) ? fs::is_directory(status) : isFolder(child);
      });
    }
  }

  void addFiles(const fs::path& path, std::set<std::string>& files) const {
    if (!isFolder(path)) {
      files.insert(path);
      return;
    }
    const std::vector<fs::path> entries = children(path, "*");
    const bool isDump = std::ranges::any_of(entries, [](const fs::path& each) {
      return each.stem().extension() == ".bson" || each.extension() == ".bson";
    });
    for (const fs::path& child : entries) {
      const std::string name = child.filename();
      std::error_code ignored;
      const fs::file_status status = fs::status(child, ignored);
      if (fs::is_directory(status) || (!fs::exists(status) && isFolder(child))) {
        if (isPartitionName(name)) addFiles(child, files);
      } else if (!fs::is_other(status) && !isBookkeeping(name, isDump)) {
        files.insert(child);
      }
    }
  }

  const Staging& staging_;
};

/// Whether the names of a pattern stand for the file with these `names`, or for the folder that holds it.
bool leadsTo(std::span<const fs::path> pattern, std::span<const fs::path> names) {
  if (names.empty()) return pattern.empty();
  const bool isVisible = matches("*", names.front());
  if (pattern.empty())
    return isVisible &&
           (names.size() == 1 || (isPartitionName(names.front().native()) && leadsTo({}, names.subspan(1))));
  if (pattern.front() == "**")
    return leadsTo(pattern.subspan(1), names) || (isVisible && names.size() > 1 && leadsTo(pattern, names.subspan(1)));
  return (pattern.front() == names.front() || matches(pattern.front(), names.front())) &&
         leadsTo(pattern.subspan(1), names.subspan(1));
}

}  // namespace

bool isFolder(const std::string& path, const Staging& staging) {
  if (isHadoopPath(path)) return hadoopFiles()->status(path).value_or(HadoopFiles::Status()).isFolder;
  std::error_code ignored;
  return fs::is_directory(path, ignored) || staging.hasFolder(path);
}

bool hasWildcards(const std::string& pattern) { return pattern.find_first_of("*?[") != std::string::npos; }

std::vector<std::string> expandPattern(const std::string& pattern, const Staging& staging) {
  std::vector<std::string> paths = Expansion(staging).run(pattern);
  // A file that happens to be called "-" is not standard input.
  std::ranges::replace(paths, "-", "./-");
  return paths;
}

fs::path plainPath(const std::string& path) {
  std::error_code ignored;
  const fs::path plain = fs::weakly_canonical(fs::absolute(withoutFileScheme(path), ignored), ignored);
  return plain.has_filename() ? plain : plain.parent_path();
}

bool wouldFind(const std::string& pattern, const std::string& file) {
  const auto namesIn = [](const fs::path& path) { return std::vector<fs::path>(path.begin(), path.end()); };
  return leadsTo(namesIn(plainPath(pattern)), namesIn(plainPath(file)));
}

}  // namespace millrace::rt
