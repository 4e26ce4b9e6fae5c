#include "runtime/exec/folder_destination.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <ranges>

#include "runtime/formats/odps_schema.h"
#include "runtime/storage/input_files.h"
#include "runtime/storage/partition_path.h"
#include "runtime/storage/path_pattern.h"

namespace millrace::rt {

namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostPartitions = 100'000;

class Folder final : public Destination {
 public:
  Folder(WriteOptions options, const Shape& row, std::int64_t partCount, Staging& staging)
      : Destination(options.style()), options_(std::move(options)), staging_(staging), partCount_(partCount) {
    for (const std::string& name : options_.partitionBy)
      schema_.partitions.push_back(*std::ranges::find(row.parts, name, &Shape::name));
    // Of a folder that is there already, only the partitions that are written may change.
    const bool isThere = isFolder(options_.path, staging);
    if (isThere) requireSameLayout();
    if (isOdps()) {
      root_ = staging.createFolderIn(options_.path, {});
    } else if (!isPartitioned() || !isThere) {
      root_ = staging.createFolder(options_.path);
    }
  }

  void begin(std::vector<Shape> columns) override {
    schema_.columns = std::move(columns);
    if (options_.addsToOld && !isPartitioned()) nextFile_ = root_->keepOldParts();
    if (isOdps()) writeSchema();
  }

  std::int64_t numberPartition(const std::vector<std::optional<std::string>>& values) override {
    std::vector<std::string> names;
    for (const auto& [key, value] : std::views::zip(options_.partitionBy, values))
      names.push_back(partitionName({.key = key, .value = value}));
    const std::scoped_lock lock(mutex_);
    const auto [known, isNew] = numbers_.try_emplace(std::move(names), std::ssize(numbers_));
    if (isNew) partitions_.push_back(&known->first);
    return known->second;
  }

  bool add(const Piece& rows) override {
    enter(rows.part);
    writer().add(rows);
    return true;
  }

  [[nodiscard]] std::optional<Files> files() const override {
    return Files{.options = options_, .partCount = isPartitioned() ? 1 : partCount_};
  }

  void adopt(const std::string& file, std::int64_t part) override {
    enter(part);
    finishFile();
    createFile()->adopt(file);
  }

  void finish() override {
    if (!isPartitioned()) enter(partCount_ - 1);
    finishPart();
    for (const auto& partition : written_) partition->finish();
    if (root_) root_->finish();
  }

 private:
  [[nodiscard]] bool isOdps() const { return options_.format == Format::Odps; }
  [[nodiscard]] bool isPartitioned() const { return !options_.partitionBy.empty(); }

  std::unique_ptr<Output> createFile() {
    hasFile_ = true;
    return (isPartitioned() ? written_.back() : root_)
        ->createPart(nextFile_++, extensionOf(options_.format, options_.compression));
  }

  FileWriter& writer() {
    if (writer_ == nullptr) writer_ = makeFileWriter(createFile(), options_, schema_.columns);
    return *writer_;
  }

  void finishFile() {
    if (writer_ != nullptr) std::exchange(writer_, nullptr)->finish();
  }

  /// A part without rows gets a file too.
  void finishPart() {
    if (part_ >= 0 && !hasFile_) writer();
    finishFile();
    hasFile_ = false;
  }

  void enter(std::int64_t part) {
    if (isPartitioned()) {
      if (part != part_) startPartition(part);
      return;
    }
    for (; part_ < (partCount_ == 1 ? 0 : part); ++part_) finishPart();
  }

  std::vector<std::string> namesOf(std::int64_t part) {
    const std::scoped_lock lock(mutex_);
    return *partitions_[static_cast<std::size_t>(part)];
  }

  void startPartition(std::int64_t part) {
    if (written_.size() == kMostPartitions)
      failTo("write", options_.path, "the limit is 100,000 partitions\nhelp: partition by a column with fewer values");
    finishPart();
    part_ = part;
    const std::vector<std::string> names = namesOf(part);
    if (isOdps() && !options_.addsToOld)
      requireOnlyParts(std::ranges::fold_left(names, fs::path(options_.path), std::divides()));
    FolderOutput& folder = *written_.emplace_back(staging_.createFolderIn(options_.path, names));
    nextFile_ = options_.addsToOld ? folder.keepOldParts() : 0;
  }

  /// Parts under other folders than the new ones would stay, and be read with them.
  void requireSameLayout() const {
    const auto depth = std::ssize(partitionOf(plainPath(options_.path) / "file"));
    for (const std::string& file : oldFilesIn(options_.path)) {
      const std::vector<PartitionValue> folders = partitionOf(plainPath(fs::path(file).parent_path()) / "file");
      if (!isPartName(fs::path(file).filename().native()) ||
          std::ranges::equal(folders | std::views::drop(depth), options_.partitionBy, {}, &PartitionValue::key))
        continue;
      failTo("write", options_.path,
             "it holds " + printable(file) +
                 ", which is partitioned in another way\nhelp: remove the old output first, or write another folder");
    }
  }

  /// Every file in an ODPS table is its data, so one that stayed would add its rows to the new ones.
  void requireOnlyParts(const fs::path& folder) const {
    for (const std::string& file : oldFilesIn(folder)) {
      if (isPartName(fs::path(file).filename().native()) &&
          plainPath(fs::path(file).parent_path()) == plainPath(folder))
        continue;
      failTo("replace", folder.native(),
             "it holds " + printable(file) +
                 ", which is not one of its part files and so is never deleted\nhelp: move that away first");
    }
  }

  [[nodiscard]] std::vector<std::string> oldFilesIn(const fs::path& folder) const {
    return isFolder(folder, staging_) ? expandPattern(folder, staging_) : std::vector<std::string>();
  }

  void writeSchema() {
    const std::string text = schema_.spell(options_.path);
    if (!isPartitioned() && !options_.addsToOld) {
      requireOnlyParts(options_.path);
    } else if (!oldFilesIn(options_.path).empty()) {
      requireSameSchema(text);
    }
    const std::unique_ptr<Output> file = root_->createSchema();
    file->write(text);
    file->finish();
  }

  /// Partitions that are not written stay, and must still be read right.
  void requireSameSchema(const std::string& text) const {
    const std::string place = printable(options_.path) + std::string(kSchemaFileName);
    const auto old = readSchemaFile(options_.path, staging_);
    if (old != nullptr && OdpsSchema::parse(*old, place) == OdpsSchema::parse(text, place)) return;
    failTo("write", options_.path,
           "the rows that it has are not of this schema: " +
               printable(std::string(std::from_range,
                                     text.substr(text.find("columns=")) |
                                         std::views::transform([](char c) { return c == '\n' ? ' ' : c; }))) +
               "\nhelp: write another table");
  }

  WriteOptions options_;
  Staging& staging_;
  std::int64_t partCount_;
  OdpsSchema schema_;
  std::unique_ptr<FolderOutput> root_;
  std::vector<std::unique_ptr<FolderOutput>> written_;
  std::unique_ptr<FileWriter> writer_;
  std::int64_t nextFile_ = 0;
  std::int64_t part_ = -1;
  bool hasFile_ = false;

  std::mutex mutex_;
  /// By the names of their folders.
  std::map<std::vector<std::string>, std::int64_t> numbers_;
  std::vector<const std::vector<std::string>*> partitions_;
};

}  // namespace

std::unique_ptr<Destination> makeFolder(WriteOptions options, const Shape& row, std::int64_t partCount,
                                        Staging& staging) {
  return std::make_unique<Folder>(std::move(options), row, partCount, staging);
}

}  // namespace millrace::rt
