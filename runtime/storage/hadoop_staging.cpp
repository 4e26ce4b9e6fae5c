#include "runtime/storage/hadoop_staging.h"

#include <algorithm>
#include <format>
#include <functional>
#include <random>
#include <set>

#include "runtime/abi/error.h"
#include "runtime/storage/file_descriptor.h"
#include "runtime/storage/folder_swap.h"
#include "runtime/storage/hadoop_files.h"
#include "runtime/storage/path_pattern.h"

namespace millrace::rt {
namespace {

std::string withoutLastSlash(std::string path) {
  while (path.size() > hadoopRootSize(path) && path.ends_with('/')) path.pop_back();
  return path;
}

std::string folderOf(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

/// With the root of `other`, if that may be the same: the default server and the default port can be left out.
std::string spelledLike(const std::string& path, const std::string& other) {
  const auto hostOf = [](std::string_view url) {
    const std::size_t start = url.find("//") + 2;
    return url.substr(start, url.find_first_of(":/", start) - start);
  };
  const bool isAlike = isHadoopPath(path) && path.starts_with(other.substr(0, other.find("//"))) &&
                       (hostOf(path).empty() || hostOf(other).empty() || hostOf(path) == hostOf(other));
  return isAlike ? other.substr(0, hadoopRootSize(other)) + path.substr(hadoopRootSize(path)) : path;
}

}  // namespace

class HadoopStaging::File final : public Output {
 public:
  File(std::string path, std::function<void()> whenFinished)
      : path_(std::move(path)), whenFinished_(std::move(whenFinished)) {}

  void write(std::string_view bytes) override { hadoopFiles()->append(path_, bytes); }

  void finish() override {
    write("");
    hadoopFiles()->close(path_);
    whenFinished_();
  }

  [[nodiscard]] bool isStaged() const override { return true; }

  void adopt(const std::string& file) override {
    hadoopFiles()->rename({{{.from = file, .to = path_}}});
    whenFinished_();
  }

 private:
  std::string path_;
  std::function<void()> whenFinished_;
};

class HadoopStaging::Folder final : public FolderOutput {
 public:
  Folder(HadoopStaging& staging, std::string target, Finished output)
      : staging_(staging), target_(std::move(target)), output_(std::move(output)) {}

  std::unique_ptr<Output> createPart(std::int64_t number, std::string_view extension) override {
    return create(partName(target_ + "/", number, extension));
  }
  std::unique_ptr<Output> createSchema() override { return create(std::string(kSchemaFileName)); }
  std::int64_t keepOldParts() override { failTo("add to", target_, "it cannot be locked"); }
  void finish() override { staging_.finished_[target_] = output_; }

 private:
  std::unique_ptr<Output> create(const std::string& name) {
    return std::make_unique<File>(output_.hidden + "/" + name, [this, name] { output_.names.push_back(name); });
  }

  HadoopStaging& staging_;
  std::string target_;
  Finished output_;
};

std::string HadoopStaging::hiddenPathFor(const std::string& target) {
  const std::string path = withoutLastSlash(target);
  if (path.size() == hadoopRootSize(path)) failTo("write", target, "it is the root\nhelp: write to a folder inside it");
  const auto [known, isNew] = hiddenFolders_.try_emplace(folderOf(path));
  if (isNew) {
    known->second = known->first + ".millrace-" + randomName();
    hadoopFiles()->makeTemporary(known->second);
  }
  return known->second + "/" + std::to_string(hiddenCount_++);
}

void HadoopStaging::requireRoom(const std::string& target, bool isFolder) const {
  const std::optional<HadoopFiles::Status> old = hadoopFiles()->status(target);
  const auto same = finished_.find(target);
  const auto inside = finished_.lower_bound(target + "/");
  const bool holdsOutputs = inside != finished_.end() && inside->first.starts_with(target + "/");
  if ((old && old->isFolder != isFolder) || (same != finished_.end() && same->second.isFolder != isFolder) ||
      (holdsOutputs && !isFolder)) {
    failTo("write", target,
           isFolder ? "it is a file, not a folder\nhelp: leave out the last `/`, or choose another name"
                    : "it is a folder\nhelp: add a file name");
  }
}

std::unique_ptr<Output> HadoopStaging::create(const std::string& path) {
  requireRoom(path, /*isFolder=*/false);
  const Finished output{.hidden = hiddenPathFor(path), .root = path};
  return std::make_unique<File>(output.hidden, [this, path, output] { finished_[path] = output; });
}

std::unique_ptr<FolderOutput> HadoopStaging::createFolder(const std::string& root,
                                                          const std::vector<std::string>& names) {
  std::string target = withoutLastSlash(root);
  for (const std::string& name : names) target += "/" + name;
  requireRoom(target, /*isFolder=*/true);
  return std::make_unique<Folder>(
      *this, target, Finished{.hidden = hiddenPathFor(root), .root = withoutLastSlash(root), .isFolder = true});
}

bool HadoopStaging::isFoundBy(const std::string& given) const {
  return std::ranges::any_of(finished_, [&](const auto& entry) {
    const auto& [target, output] = entry;
    const std::string pattern = spelledLike(given, target);
    const auto isFound = [&](const std::string& name) { return wouldFind(pattern, target + "/" + name); };
    return output.isFolder ? pattern.starts_with(target + "/") || std::ranges::any_of(output.names, isFound)
                           : wouldFind(pattern, target);
  });
}

// Hadoop has no rename that replaces, so what is old moves aside first.
std::vector<HadoopFiles::Move> HadoopStaging::movesFor(const std::string& target, const Finished& output,
                                                       const std::string& aside) {
  HadoopFiles& files = *hadoopFiles();
  const bool isThere = files.status(target).has_value();
  const std::vector<std::string> old = isThere && output.isFolder ? files.namesIn(target) : std::vector<std::string>();
  const auto isReplaced = [&](const std::string& name) {
    return (isPartName(name) || std::ranges::contains(output.names, name)) &&
           !files.status(target + "/" + name).value().isFolder;
  };
  std::vector<HadoopFiles::Move> moves;
  if (std::ranges::all_of(old, isReplaced)) {
    if (isThere) moves.emplace_back(target, aside);
    if (!output.isFolder || !output.names.empty()) moves.emplace_back(output.hidden, target);
    return moves;
  }
  const auto in = [](const std::string& folder, const std::string& name) { return folder + "/" + name; };
  for (const std::string& name : old) {
    if (isReplaced(name)) moves.emplace_back(in(target, name), in(aside, name));
  }
  for (const std::string& name : output.names) moves.emplace_back(in(output.hidden, name), in(target, name));
  return moves;
}

void HadoopStaging::commit() {
  if (finished_.empty()) return;
  std::vector<HadoopFiles::Move> moves;
  // Not in the temporary folders, so that no crash can lose both the old and the new.
  const std::string asideName = ".millrace-old-" + randomName();
  std::set<std::string> asides;
  for (const auto& [target, output] : std::exchange(finished_, {})) {
    const std::string folder = folderOf(output.root);
    moves.append_range(movesFor(target, output, folder + asideName + "/" + target.substr(folder.size())));
    asides.insert(folder + asideName);
  }
  hadoopFiles()->rename(moves);
  for (const std::string& aside : asides) hadoopFiles()->discard(aside);
}

std::string randomName() {
  std::random_device random;
  return std::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

}  // namespace millrace::rt
