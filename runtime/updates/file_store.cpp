#include "runtime/updates/file_store.h"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <format>

#include "runtime/storage/input_files.h"
#include "runtime/storage/leftovers.h"
#include "runtime/storage/path_pattern.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "runtime/abi/error.h"

namespace millrace::rt {
namespace {

namespace fs = std::filesystem;

// A pattern such as `**/*.parquet` must not find the shares as well as their totals.
constexpr const char* kTableExtension = ".share";
constexpr const char* kManifestExtension = ".manifest";

class FileStore final : public RollUpStore {
 public:
  FileStore(const std::string& target, Staging& staging)
      : target_(target), folder_(plainPath(target).native() + ".shares"), staging_(staging) {
    // Whoever cannot read the totals cannot read their shares.
    struct stat totals{.st_mode = DEFFILEMODE};
    stat(target.c_str(), &totals);
    const mode_t mode = totals.st_mode & DEFFILEMODE;
    if (mkdir(folder_.c_str(), S_IRWXU | mode | ((mode >> 2) & (S_IXGRP | S_IXOTH))) != 0 && errno != EEXIST)
      failTo("make", folder_.native());
    if (const int error = syncFolder(folder_.parent_path())) failTo("make", folder_.native(), error);
  }
  FileStore(const FileStore&) = delete;
  FileStore& operator=(const FileStore&) = delete;
  /// Only an empty folder goes.
  ~FileStore() override { rmdir(folder_.c_str()); }

  [[nodiscard]] std::string describe() const override { return "the folder " + printable(folder_.native()); }

  std::optional<std::string> identity() override {
    const std::shared_ptr<Input> totals = openAsStaged(target_, staging_);
    if (totals == nullptr || totals->size() == 0) return std::nullopt;
    XXH3_state_t state;
    XXH3_128bits_reset(&state);
    forEachPiece(*totals, [&](std::string_view bytes) { XXH3_128bits_update(&state, bytes.data(), bytes.size()); });
    const XXH128_hash_t hash = XXH3_128bits_digest(&state);
    return std::format("{:016x}{:016x}", hash.high64, hash.low64);
  }

  std::string addressOf(const std::string& table) override { return folder_ / (table + kTableExtension); }

  void copyTotalsTo(const std::string& table) override {
    const std::unique_ptr<Output> copy = staging_.create(addressOf(table));
    copyAll(*openAsStaged(target_, staging_), *copy);
    copy->finish();
  }

  std::vector<std::string> tables() override { return namesWith(kTableExtension); }
  void removeTable(const std::string& table) override { unlink(addressOf(table).c_str()); }

  std::map<std::string, std::string> manifests() override {
    std::map<std::string, std::string> texts;
    for (const std::string& name : namesWith(kManifestExtension)) {
      if (const std::shared_ptr<Input> file = openAsStaged(manifestPath(name), staging_))
        forEachPiece(*file, [&text = texts[name]](std::string_view bytes) { text += bytes; });
    }
    return texts;
  }

  void putManifest(const std::string& name, const std::string& text) override {
    staging_.commitFilesIn(folder_);
    const std::unique_ptr<Output> file = staging_.create(manifestPath(name));
    file->write(text);
    file->finish();
    staging_.commitFilesIn(folder_);
  }

  void removeManifest(const std::string& name) override { unlink(manifestPath(name).c_str()); }

 private:
  [[nodiscard]] std::string manifestPath(const std::string& name) const {
    return folder_ / (name + kManifestExtension);
  }

  [[nodiscard]] std::vector<std::string> namesWith(const char* extension) const {
    std::vector<std::string> names;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_, error)) {
      if (entry.path().extension() == extension) names.push_back(entry.path().stem());
    }
    if (error) failTo("list", folder_.native(), error.value());
    return names;
  }

  std::string target_;
  fs::path folder_;
  Staging& staging_;
};

}  // namespace

std::unique_ptr<RollUpStore> openFileStore(const std::string& target, Staging& staging) {
  return std::make_unique<FileStore>(target, staging);
}

}  // namespace millrace::rt
