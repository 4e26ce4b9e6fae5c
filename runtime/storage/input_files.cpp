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

/// Files in /proc claim to be empty, and those in /sys to fill one page, whatever they hold.
bool hasTrueSize(const struct stat& status) {
  return S_ISREG(status.st_mode) && status.st_size != 0 && (status.st_blocks != 0 || status.st_size != getpagesize());
}

/// Some network file systems renumber a file that nobody has touched.
bool isSameFile(const struct stat& listed, const struct stat& opened) {
  return listed.st_ino == opened.st_ino ||
         (listed.st_size == opened.st_size && listed.st_mtim.tv_sec == opened.st_mtim.tv_sec &&
          listed.st_mtim.tv_nsec == opened.st_mtim.tv_nsec);
}

Opener stagedOpener(const std::string& path, std::shared_ptr<const StagedBytes> staged) {
  return [path, staged = std::move(staged)] {
    FileDescriptor file = staged->openForReading();
    if (!file.isOpen()) failTo("read", path);
    return std::make_shared<FileInput>(std::move(file), path, 0, staged->size());
  };
}

Opener fileOpener(const std::string& path, const struct stat& listed) {
  const off_t start = path == "-" ? std::clamp<off_t>(lseek(STDIN_FILENO, 0, SEEK_CUR), 0, listed.st_size) : 0;
  return [path, listed, start] {
    FileDescriptor file = openInput(path);
    struct stat opened{};
    if (fstat(file.number(), &opened) != 0 || !isSameFile(listed, opened))
      failTo("read", inputName(path), "the file was replaced while the job was running");
    return std::make_shared<FileInput>(std::move(file), inputName(path), start, listed.st_size - start);
  };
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
  std::vector<std::string> paths = expandPattern(pattern, staging);
  if (!paths.empty() || missingOk) return paths;
  std::error_code ignored;
  if (std::filesystem::is_directory(pattern, ignored) || staging.hasFolder(pattern))
    failTo("read", pattern, "there are no files in that folder");
  failTo("read", pattern, hasWildcards(pattern) ? "no file matches that pattern" : "there is no such file");
}

}  // namespace

std::shared_ptr<Input> openAsStaged(const std::string& path, const Staging& staging) {
  if (std::shared_ptr<const StagedBytes> staged = staging.find(path)) return stagedOpener(path, std::move(staged))();
  struct stat status{};
  const bool isThere = stat(path.c_str(), &status) == 0;
  if (!isThere && errno != ENOENT && errno != ENOTDIR) failTo("read", path);
  return isThere && S_ISREG(status.st_mode) && !staging.removes(path) ? fileOpener(path, status)() : nullptr;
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
  const std::string path = std::filesystem::path(folder) / kSchemaFileName;
  const std::shared_ptr<Input> input = openAsStaged(path, staging);
  if (input == nullptr) return nullptr;
  if (*input->size() > kMostBytes) failTo("read", path, "the limit for a schema is 16 MiB");
  std::string text(*input->size(), '\0');
  if (!text.empty()) input->read(0, text);
  return std::make_shared<std::string>(std::move(text));
}

Opener InputFiles::list(const std::string& path, InputOptions options, const Staging& staging, Pipes& pipes) {
  const bool isStandardInput = path == "-";
  if (auto staged = isStandardInput ? nullptr : staging.find(path)) {
    if (totalBytes_) *totalBytes_ += staged->size();
    return stagedOpener(path, std::move(staged));
  }
  struct stat status{};
  const int result = isStandardInput ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status);
  if (const int error = errno; result != 0) failTo("read", inputName(path), error);
  if (totalBytes_) *totalBytes_ += status.st_size;
  version_ += std::format("{} {} {}.{} ", status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  if (hasTrueSize(status)) return fileOpener(path, status);
  // A regular file is streamed like a pipe, but is not used up.
  if (!isStandardInput && S_ISREG(status.st_mode)) return streamOpener(path, options, pipes);
  hasPipes_ = true;
  totalBytes_.reset();
  return pipeOpener(pipes.list(path, status.st_dev, status.st_ino), options);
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
      totalBytes_.reset();
      files_.push_back({.path = addressName(pattern),
                        .address = staging.remote != nullptr ? staging.remote->addressToRead(pattern) : pattern});
      continue;
    }
    const auto schema = pattern.empty() || pattern == "-" ? nullptr : schemaIn(pattern);
    if (tableSchema_ == nullptr) tableSchema_ = schema;
    for (const std::string& path : pathsOf(pattern, options.missingOk || schema != nullptr, staging)) {
      const bool isSchema = std::filesystem::path(path).filename() == kSchemaFileName;
      if (isSchema && hasWildcards(pattern)) continue;
      files_.push_back({.path = path,
                        .open = list(path, options, staging, pipes),
                        .schema = path == "-" || isSchema ? nullptr : schemaIn(tableFolderOf(path))});
    }
  }
}

}  // namespace millrace::rt
