#include "runtime/storage/staging.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <charconv>
#include <filesystem>
#include <optional>
#include <ranges>
#include <set>

#include "runtime/abi/error.h"
#include "runtime/storage/direct_output.h"
#include "runtime/storage/hadoop_files.h"
#include "runtime/storage/path_pattern.h"
#include "runtime/storage/target_paths.h"

namespace millrace::rt {
namespace {

namespace fs = std::filesystem;

template <typename Staged>
void addNamesUnder(const std::string& prefix, const Staged& staged, std::vector<std::string>& names) {
  for (auto entry = staged.lower_bound(prefix); entry != staged.end() && entry->first.starts_with(prefix); ++entry) {
    names.push_back(entry->first.substr(prefix.size(), entry->first.find('/', prefix.size()) - prefix.size()));
  }
}

/// Stops at the first failure, and leaves its output's name in `failed`.
template <typename Staged>
int publishAll(const Staged& staged, const HiddenPathsLock& lock, const std::string*& failed) {
  for (const auto& output : std::views::values(staged)) {
    failed = &output->name();
    if (const int error = output->publish(lock)) return error;
  }
  return 0;
}

std::atomic<bool> isCommitting = false;

/// `whenReady` is the last thing that can fail while all are still as they were.
void publish(const auto& files, const auto& folders, const auto& whenReady) {
  std::set<std::string> changed;
  for (const auto& folder : std::views::values(folders)) {
    folder->prepareToPublish();
    changed.insert_range(folder->changedFolders());
  }
  for (const auto& file : std::views::values(files)) {
    file->prepareToPublish();
    changed.insert(fs::path(file->target()).parent_path());
  }
  whenReady();
  const std::string* failed = nullptr;
  int error = 0;
  {
    // An interrupt waits for the last output. Folders go first, since a file written later may be named like a part.
    const HiddenPathsLock lock;
    error = publishAll(folders, lock, failed);
    if (error == 0) error = publishAll(files, lock, failed);
  }
  if (error != 0) failTo("replace", *failed, error);
  for (const std::string& folder : changed) {
    if (const int failure = syncFolder(folder)) failTo("sync the folder", folder, failure);
  }
}

class PartOutput final : public Output {
 public:
  PartOutput(std::shared_ptr<StagedFolder> folder, std::string part)
      : folder_(std::move(folder)), part_(std::move(part)), file_(folder_->createPart(part_)) {}

  void write(std::string_view bytes) override {
    if (!early_.write(file_, bytes)) failTo("write", folder_->name() + part_);
  }

  void finish() override {
    sync_file_range(file_.number(), 0, 0, SYNC_FILE_RANGE_WRITE);
    if (!early_.finish() || !file_.close()) failTo("write", folder_->name() + part_);
    folder_->addPart(part_, early_.size());
  }

  [[nodiscard]] bool isStaged() const override { return true; }
  void adopt(const std::string& file) override { folder_->adoptPart(part_, file); }

 private:
  std::shared_ptr<StagedFolder> folder_;
  std::string part_;
  FileDescriptor file_;
  EarlySync early_;
};

}  // namespace

class Staging::StagedOutput final : public Output {
 public:
  StagedOutput(Staging& staging, std::shared_ptr<StagedFile> file) : staging_(staging), file_(std::move(file)) {}

  void write(std::string_view bytes) override { file_->write(bytes); }

  void finish() override {
    file_->finish();
    staging_.finished_[file_->target()] = file_;
  }

  [[nodiscard]] bool isStaged() const override { return true; }

  void adopt(const std::string& file) override {
    file_->adopt(file);
    staging_.finished_[file_->target()] = file_;
  }

 private:
  Staging& staging_;
  std::shared_ptr<StagedFile> file_;
};

class Staging::StagedFolderOutput final : public FolderOutput {
 public:
  StagedFolderOutput(Staging& staging, std::shared_ptr<StagedFolder> folder)
      : staging_(staging), folder_(std::move(folder)) {}

  std::unique_ptr<Output> createPart(std::int64_t number, std::string_view extension) override {
    return std::make_unique<PartOutput>(folder_, partName(folder_->name(), number, extension));
  }

  std::int64_t keepOldParts() override {
    folder_->keepPartsOf(staging_.findFolder(folder_->target()));
    std::int64_t next = 0;
    for (const std::string& part : std::views::keys(folder_->parts())) {
      std::int64_t number = -1;
      std::from_chars(part.data() + part.find('-') + 1, part.data() + part.size(), number);
      next = std::max(next, number + 1);
    }
    return next;
  }

  std::unique_ptr<Output> createSchema() override {
    return std::make_unique<PartOutput>(folder_, std::string(kSchemaFileName));
  }

  void finish() override {
    std::erase_if(staging_.finished_, [&](const auto& entry) {
      const fs::path file = entry.first;
      return file.parent_path() == folder_->target() && isPartName(file.filename().native());
    });
    staging_.finishedFolders_[folder_->target()] = folder_;
  }

 private:
  Staging& staging_;
  std::shared_ptr<StagedFolder> folder_;
};

std::unique_ptr<Output> Staging::create(const std::string& path) {
  if (path == "-") return openDescriptor(STDOUT_FILENO, "standard output");
  if (path.empty() || path.contains('\0')) failTo("write", showValue(path), "that is not a file name");
  if (path.ends_with('/')) failTo("write", path, "that names a folder\nhelp: add a file name");
  if (isHadoopPath(path)) return hadoop_.create(path);

  std::error_code error;
  const fs::path target = resolveFile(path, error);
  if (error == std::errc::no_such_file_or_directory) failTo("write", path, "its folder does not exist");
  if (error) failTo("write", path, error.value());
  if (const auto number = descriptorAt(target)) {
    writesThrough_ = true;
    return openDescriptor(*number, path);
  }

  const fs::file_status status = fs::status(target, error);
  if (!fs::status_known(status)) failTo("write", path, error.value());
  if (fs::is_directory(status) || hasFolder(target)) failTo("write", path, "it is a folder\nhelp: add a file name");
  if (fs::is_other(status)) {
    writesThrough_ = writesThrough_ || target != "/dev/null";
    return openSpecialFile(path);
  }
  // Renaming over a write-protected file would succeed.
  if (fs::exists(status) && access(target.c_str(), W_OK) != 0) failTo("write", path);
  return std::make_unique<StagedOutput>(*this, std::make_shared<StagedFile>(target, path));
}

std::unique_ptr<FolderOutput> Staging::createFolder(const std::string& path) {
  if (path.empty() || path.contains('\0')) failTo("write", showValue(path), "that is not a folder name");
  if (isHadoopPath(path)) return hadoop_.createFolder(path, {});
  std::error_code error;
  const fs::path target = resolveFolder(path, error);
  if (error == std::errc::no_such_file_or_directory) failTo("write", path, "the folder that holds it does not exist");
  if (error) failTo("write", path, error.value());
  return stageFolder(target, path);
}

std::unique_ptr<FolderOutput> Staging::createFolderIn(const std::string& root, const std::vector<std::string>& names) {
  if (isHadoopPath(root)) return hadoop_.createFolder(root, names);
  fs::path target = plainPath(root);
  std::string path = root;
  for (const std::string& name : names) {
    std::error_code ignored;
    if (fs::is_regular_file(target, ignored) || finished_.contains(target))
      failTo("write", path, "it is a file, not a folder");
    target /= name;
    path += name + "/";
    if (fs::is_symlink(target, ignored)) failTo("write", path, "it is a link, which may lead out of the output folder");
  }
  return stageFolder(target, path);
}

std::unique_ptr<FolderOutput> Staging::stageFolder(const std::string& target, const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(target, error);
  if (!fs::status_known(status)) failTo("write", path, error.value());
  if ((fs::exists(status) && !fs::is_directory(status)) || finished_.contains(target))
    failTo("write", path, "it is a file, not a folder\nhelp: leave out the last `/`, or choose another name");
  return std::make_unique<StagedFolderOutput>(*this, std::make_shared<StagedFolder>(target, path));
}

std::string Staging::makeScratch(const std::string& path, HiddenPath& holder) {
  if (isHadoopPath(path)) return hadoop_.hiddenPathFor(path);
  std::error_code error;
  fs::path near = path.ends_with('/') ? folderTarget(path) : resolveIfPossible(path);
  while (!fs::is_directory(near, error)) near = near.parent_path();
  // Whoever may write there may write here, as executors may be another user. Nobody else can learn the files' names.
  const fs::perms mode = fs::status(near, error).permissions() & ~(fs::perms::group_read | fs::perms::others_read);
  const auto make = [&](const std::string& folder) {
    return mkdir(folder.c_str(), S_IRWXU) == 0 && chmod(folder.c_str(), static_cast<mode_t>(mode) | S_IRWXU) == 0;
  };
  if (const int failure = holder.take(near, make)) failTo("write", path, failure);
  return holder.path();
}

void Staging::commit() {
  const auto files = std::exchange(finished_, {});
  const auto folders = std::exchange(finishedFolders_, {});
  publish(files, folders, [&] {
    isCommitting = true;
    if (remote != nullptr) remote->commit();
    hadoop_.commit();
  });
}

void Staging::commitFilesIn(const std::string& folder) {
  const std::string prefix = folderTarget(folder) / "";
  decltype(finished_) files;
  for (auto file = finished_.lower_bound(prefix); file != finished_.end() && file->first.starts_with(prefix);)
    files.insert(finished_.extract(file++));
  publish(files, decltype(finishedFolders_)(), [] {});
}

bool Staging::hasBegunToCommit() { return isCommitting; }

const StagedFolder* Staging::findFolder(const std::string& path) const {
  if (finishedFolders_.empty()) return nullptr;
  const auto found = finishedFolders_.find(folderTarget(path));
  return found == finishedFolders_.end() ? nullptr : found->second.get();
}

bool Staging::hasFolder(const std::string& path) const {
  if (finishedFolders_.empty()) return false;
  const fs::path target = folderTarget(path);
  const std::string prefix = target / "";
  const auto inside = finishedFolders_.lower_bound(prefix);
  return finishedFolders_.contains(target) || (inside != finishedFolders_.end() && inside->first.starts_with(prefix));
}

std::shared_ptr<const StagedBytes> Staging::find(const std::string& path) const {
  if (finished_.empty() && finishedFolders_.empty()) return nullptr;
  const fs::path file = resolveIfPossible(path);
  if (const auto found = finished_.find(file); found != finished_.end()) return found->second;
  // An old part may be a link to somewhere else, so the path as it was spelled comes first.
  for (const fs::path& part : {fs::path(path), file}) {
    if (const StagedFolder* folder = findFolder(part.parent_path() / "."))
      if (auto bytes = folder->findPart(part.filename())) return bytes;
  }
  return nullptr;
}

bool Staging::removes(const std::string& path) const {
  if (finishedFolders_.empty()) return false;
  const fs::path file = path;
  std::error_code ignored;
  return isPartName(file.filename().native()) && findFolder(file.parent_path() / ".") != nullptr &&
         find(path) == nullptr && !fs::is_directory(fs::symlink_status(file, ignored));
}

std::vector<std::string> Staging::namesIn(const std::string& folder) const {
  std::vector<std::string> names;
  const std::string prefix = folderTarget(folder) / "";
  addNamesUnder(prefix, finished_, names);
  addNamesUnder(prefix, finishedFolders_, names);
  if (const StagedFolder* staged = findFolder(folder)) names.append_range(std::views::keys(staged->parts()));
  return names;
}

}  // namespace millrace::rt
