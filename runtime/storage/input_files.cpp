#include "runtime/storage/input_files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <format>
#include <map>

#include "runtime/abi/error.h"
#include "runtime/memory/block.h"
#include "runtime/storage/address.h"
#include "runtime/storage/hadoop_files.h"
#include "runtime/storage/meters.h"
#include "runtime/storage/partition_path.h"
#include "runtime/storage/path_pattern.h"

namespace millrace::rt {
namespace {

using Opener = std::function<std::shared_ptr<Input>()>;

/// `size` bytes of a regular file, from `start`.
class FileInput final : public Input {
 public:
  FileInput(FileDescriptor file, std::string name, std::uint64_t start, std::uint64_t size)
      : file_(std::move(file)), name_(std::move(name)), start_(start), size_(size) {}

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return size_; }

  std::size_t read(std::uint64_t offset, std::span<char> into) override {
    if (offset >= size_) return 0;
    const std::size_t wanted = std::min(into.size(), size_ - offset);
    const std::int64_t count = file_.readAt(start_ + offset, into.first(wanted));
    if (count < 0) failTo("read", name_);
    if (std::cmp_less(count, wanted)) failTo("read", name_, "the file shrank while the job was running");
    meters().inputBytes += wanted;
    return wanted;
  }

 private:
  FileDescriptor file_;
  std::string name_;
  std::uint64_t start_;
  std::uint64_t size_;
};

class BytesInput final : public Input {
 public:
  explicit BytesInput(std::string bytes) : bytes_(std::move(bytes)) {}

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return bytes_.size(); }

  std::size_t read(std::uint64_t offset, std::span<char> into) override {
    const std::size_t count = offset < bytes_.size() ? bytes_.copy(into.data(), into.size(), offset) : 0;
    meters().inputBytes += count;
    return count;
  }

 private:
  std::string bytes_;
};

/// Files in /proc claim to be empty, and those in /sys to fill one page, whatever they hold.
bool hasTrueSize(const struct stat& status) {
  return S_ISREG(status.st_mode) && status.st_size != 0 && (status.st_blocks != 0 || status.st_size != getpagesize());
}

Stamp stampOf(std::string path, const struct stat& status) {
  constexpr std::int64_t kNanosPerSecond = 1'000'000'000;
  return {.location = std::move(path),
          .size = static_cast<std::uint64_t>(status.st_size),
          .inode = status.st_ino,
          .modified = (status.st_mtim.tv_sec * kNanosPerSecond) + status.st_mtim.tv_nsec};
}

/// Some network file systems renumber a file that nobody has touched.
bool isSameFile(const Stamp& listed, const Stamp& opened) {
  return listed.inode == opened.inode ||
         (listed.size == opened.size && (listed.modified == opened.modified || listed.modified == 0));
}

Opener stagedOpener(const std::string& path, std::shared_ptr<const StagedBytes> staged) {
  return [path, staged = std::move(staged)] {
    FileDescriptor file = staged->openForReading();
    if (!file.isOpen()) failTo("read", path);
    return std::make_shared<FileInput>(std::move(file), path, 0, staged->size());
  };
}

Opener fileOpener(const std::string& path, const Stamp& listed) {
  if (isHadoopPath(path))
    return [path, listed] { return openHadoopFile(path, {.size = listed.size, .modified = listed.modified}); };
  const off_t start =
      path == "-" ? std::clamp(lseek(STDIN_FILENO, 0, SEEK_CUR), off_t{0}, static_cast<off_t>(listed.size)) : 0;
  return [path, listed, start] {
    FileDescriptor file = openInput(listed.location);
    struct stat opened{};
    if (fstat(file.number(), &opened) != 0 || !isSameFile(listed, stampOf("", opened)))
      failTo("read", inputName(path), "the file was replaced while the job was running");
    return std::make_shared<FileInput>(std::move(file), inputName(path), start, listed.size - start);
  };
}

/// Nothing unless it is a file.
std::optional<Stamp> hadoopStampOf(const std::string& path) {
  const std::optional<HadoopFiles::Status> status = hadoopFiles()->status(path);
  if (!status || status->isFolder) return std::nullopt;
  return Stamp{.location = path, .size = status->size, .modified = status->modified};
}

Opener pipeOpener(std::shared_ptr<Pipe> pipe, InputOptions options) {
  if (options.readRepeatedly) pipe->keepBytes();
  return [pipe = std::move(pipe)] {
    pipe->startPass();
    return pipe;
  };
}

Opener streamOpener(const std::string& path, InputOptions options, Pipes& pipes) {
  if (options.readRepeatedly) return pipeOpener(std::make_shared<Pipe>(path, pipes.tempDir()), options);
  return [path] { return pipeOpener(std::make_shared<Pipe>(path, ""), {})(); };
}

std::vector<std::string> pathsOf(const std::string& pattern, bool missingOk, const Staging& staging) {
  if (pattern == "-") return {pattern};
  if (pattern.empty() || pattern.contains('\0')) failTo("read", showValue(pattern), "that is not a file name");
  if (staging.hadoop().isFoundBy(pattern))
    failTo("read", pattern,
           "the job has written it, and Hadoop shows an output only once the job has succeeded\nhelp: keep the table "
           "in a `var`");
  std::vector<std::string> paths = expandPattern(pattern, staging);
  if (!paths.empty() || missingOk) return paths;
  if (isFolder(pattern, staging)) failTo("read", pattern, "there are no files in that folder");
  failTo("read", pattern, hasWildcards(pattern) ? "no file matches that pattern" : "there is no such file");
}

}  // namespace

std::shared_ptr<Input> openAsStaged(const std::string& path, const Staging& staging) {
  if (std::shared_ptr<const StagedBytes> staged = staging.find(path)) return stagedOpener(path, std::move(staged))();
  if (isHadoopPath(path)) {
    const std::optional<Stamp> stamp = hadoopStampOf(path);
    return stamp ? fileOpener(path, *stamp)() : nullptr;
  }
  struct stat status{};
  const bool isThere = stat(path.c_str(), &status) == 0;
  if (!isThere && errno != ENOENT && errno != ENOTDIR) failTo("read", path);
  return isThere && S_ISREG(status.st_mode) && !staging.removes(path) ? fileOpener(path, stampOf(path, status))()
                                                                      : nullptr;
}

void forEachPiece(Input& input, const std::function<void(std::string_view)>& take) {
  const Block room(std::size_t{512} << 10);
  for (std::uint64_t offset = 0;;) {
    const std::size_t count = input.read(offset, {room.data(), room.size()});
    if (count == 0) return;
    take({room.data(), count});
    offset += count;
  }
}

std::shared_ptr<const std::string> readSchemaFile(const std::string& folder, const Staging& staging) {
  constexpr std::size_t kMostBytes = std::size_t{16} << 20;
  if (isHadoopPath(folder) && !isFolder(folder, staging)) return nullptr;
  const std::string path = std::filesystem::path(folder) / kSchemaFileName;
  const std::shared_ptr<Input> input = openAsStaged(path, staging);
  if (input == nullptr) return nullptr;
  if (*input->size() > kMostBytes) failTo("read", path, "the limit for a schema is 16 MiB");
  std::string text(*input->size(), '\0');
  if (!text.empty()) input->read(0, text);
  return std::make_shared<std::string>(std::move(text));
}

InputFiles::File InputFiles::list(const std::string& path, InputOptions options, const Staging& staging, Pipes& pipes) {
  if (isHadoopPath(path)) {
    const std::optional<Stamp> stamp = hadoopStampOf(path);
    if (!stamp) failTo("read", path, ENOENT);
    return {.path = path, .stamp = *stamp, .open = fileOpener(path, *stamp)};
  }
  const bool isStandardInput = path == "-";
  if (const auto staged = isStandardInput ? nullptr : staging.find(path))
    return {.path = path,
            .stamp = {.location = staged->hiddenPath(), .size = staged->size()},
            .open = stagedOpener(path, staged)};
  struct stat status{};
  const int result = isStandardInput ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status);
  if (const int error = errno; result != 0) failTo("read", inputName(path), error);
  const Stamp stamp = stampOf(hasTrueSize(status) ? path : "", status);
  if (hasTrueSize(status)) return {.path = path, .stamp = stamp, .open = fileOpener(path, stamp)};
  // A regular file is streamed like a pipe, but is not used up.
  if (!isStandardInput && S_ISREG(status.st_mode))
    return {.path = path, .stamp = stamp, .open = streamOpener(path, options, pipes)};
  hasPipes_ = true;
  return {.path = path, .stamp = stamp, .open = pipeOpener(pipes.list(path, status.st_dev, status.st_ino), options)};
}

std::optional<std::uint64_t> InputFiles::totalBytes() const {
  std::uint64_t bytes = 0;
  for (const File& file : files_) {
    if (hasPipes_ || !file.address.empty()) return std::nullopt;
    bytes += file.stamp.size;
  }
  return bytes;
}

std::string InputFiles::version() const {
  std::string text;
  for (const File& file : files_)
    text += std::format("{} {} {} ", file.stamp.inode, file.stamp.size, file.stamp.modified);
  return text;
}

Listing InputFiles::listing(std::size_t index, bool withBytes) const {
  const File& file = files_[index];
  Listing listing{.path = file.path, .stamp = file.stamp};
  if (file.schema != nullptr) listing.schema = *file.schema;
  if (withBytes || file.stamp.location.empty()) {
    forEachPiece(*file.open(), [&all = listing.bytes.emplace()](std::string_view bytes) { all += bytes; });
  } else if (!isHadoopPath(file.path)) {
    listing.stamp.location = std::filesystem::absolute(file.stamp.location);
  }
  return listing;
}

InputFiles::InputFiles(std::vector<Listing> listings, std::string tempDir) : tempDir_(std::move(tempDir)) {
  for (auto& [path, stamp, bytes, schema] : listings) {
    std::shared_ptr<Input> carried = bytes ? std::make_shared<BytesInput>(std::move(*bytes)) : nullptr;
    files_.push_back(
        {.path = path,
         .stamp = stamp,
         .open = carried ? Opener([input = std::move(carried)] { return input; }) : fileOpener(path, stamp),
         .schema = schema ? std::make_shared<std::string>(*schema) : nullptr});
  }
}

InputFiles::InputFiles(const std::vector<std::string>& patterns, InputOptions options, Staging& staging, Pipes& pipes)
    : tempDir_(pipes.tempDir()) {
  std::map<std::string, std::shared_ptr<const std::string>> schemas;
  const auto schemaIn = [&](const std::string& folder) {
    const auto [known, isNew] = schemas.try_emplace(folder);
    if (isNew) known->second = readSchemaFile(folder, staging);
    return known->second;
  };
  for (const std::string& pattern : patterns) {
    if (isAddress(pattern)) {
      files_.push_back({.path = addressName(pattern),
                        .address = staging.remote != nullptr ? staging.remote->addressToRead(pattern) : pattern});
      continue;
    }
    const auto schema = pattern.empty() || pattern == "-" ? nullptr : schemaIn(pattern);
    if (tableSchema_ == nullptr) tableSchema_ = schema;
    for (const std::string& path : pathsOf(pattern, options.missingOk || schema != nullptr, staging)) {
      const bool isSchema = std::filesystem::path(path).filename() == kSchemaFileName;
      if (isSchema && hasWildcards(pattern)) continue;
      File& file = files_.emplace_back(list(path, options, staging, pipes));
      file.schema = path == "-" || isSchema ? nullptr : schemaIn(tableFolderOf(path));
    }
  }
}

}  // namespace millrace::rt
