#include "runtime/storage/staging.h"

#include <fcntl.h>
#include <unistd.h>

#include <charconv>
#include <filesystem>
#include <optional>
#include <ranges>

#include "runtime/abi/error.h"

namespace millrace::rt {
namespace {

namespace fs = std::filesystem;

class DirectOutput final : public Output {
 public:
  DirectOutput(FileDescriptor file, std::string_view name, bool isStandardOutput = false)
      : file_(std::move(file)), isStandardOutput_(isStandardOutput) {
    if (!file_.isOpen()) failTo("write", name);
    name_ = name;
  }

  void write(std::string_view bytes) override {
    if (file_.writeAll(bytes)) return;
    if (errno == EPIPE && isStandardOutput_) throw OutputClosed();
    failTo("write", name_);
  }

  void finish() override {
    if (!file_.close()) failTo("write", name_);
  }

 private:
  FileDescriptor file_;
  std::string name_;
  bool isStandardOutput_;
};

/// The descriptor that a path such as /proc/self/fd/1 stands for, given with its folder resolved.
std::optional<int> descriptorAt(const fs::path& path) {
  if (path.parent_path() != "/proc/" + std::to_string(getpid()) + "/fd") return std::nullopt;
  const std::string name = path.filename();
  int number = 0;
  const char* end = name.data() + name.size();
  const auto parsed = std::from_chars(name.data(), end, number);
  return parsed.ec == std::errc() && parsed.ptr == end ? std::optional(number) : std::nullopt;
}

/// The one spelling of the file that writing to `path` would reach, whether or not it exists.
fs::path resolve(fs::path path, std::error_code& error) {
  constexpr int kMaxLinks = 40;
  for (int links = 0; links < kMaxLinks; ++links) {
    const fs::path folder = fs::canonical(path.has_parent_path() ? path.parent_path() : ".", error);
    if (error) return {};
    path = folder / path.filename();
    std::error_code notALink;
    const fs::path destination = fs::read_symlink(path, notALink);
    // The file behind /dev/stdout is not ours to replace: the shell may be appending to it.
    if (notALink || descriptorAt(path)) return path;
    path = folder / destination;
  }
  error = std::make_error_code(std::errc::too_many_symbolic_link_levels);
  return {};
}

std::unique_ptr<Output> openDescriptor(int number, std::string_view name) {
  return std::make_unique<DirectOutput>(FileDescriptor::duplicate(number), name, number == STDOUT_FILENO);
}

}  // namespace

class Staging::StagedOutput final : public Output {
 public:
  StagedOutput(Staging& staging, std::shared_ptr<StagedFile> file) : staging_(staging), file_(std::move(file)) {}

  void write(std::string_view bytes) override { file_->write(bytes); }

  void finish() override {
    file_->finish();
    staging_.finished_[file_->target()] = file_;
  }

 private:
  Staging& staging_;
  std::shared_ptr<StagedFile> file_;
};

std::unique_ptr<Output> Staging::create(const std::string& path) {
  if (path == "-") return openDescriptor(STDOUT_FILENO, "standard output");
  if (path.empty() || path.contains('\0')) failTo("write", showValue(path), "that is not a file name");
  if (path.ends_with('/')) failTo("write", path, "that names a folder\nhelp: add a file name");

  std::error_code error;
  const fs::path target = resolve(path, error);
  if (error == std::errc::no_such_file_or_directory) failTo("write", path, "its folder does not exist");
  if (error) failTo("write", path, error.value());
  if (const auto number = descriptorAt(target)) return openDescriptor(*number, path);

  const fs::file_status status = fs::status(target, error);
  if (!fs::status_known(status)) failTo("write", path, error.value());
  if (fs::is_directory(status)) failTo("write", path, "it is a folder\nhelp: add a file name");
  if (fs::is_other(status)) return std::make_unique<DirectOutput>(FileDescriptor::open(path, O_WRONLY), path);
  // Renaming over a write-protected file would succeed.
  if (fs::exists(status) && access(target.c_str(), W_OK) != 0) failTo("write", path);
  return std::make_unique<StagedOutput>(*this, std::make_shared<StagedFile>(target, path));
}

void Staging::commit() {
  StagedFile::publish(std::ranges::to<std::vector>(std::views::values(std::exchange(finished_, {}))));
}

std::shared_ptr<const StagedFile> Staging::find(const std::string& path) const {
  if (finished_.empty()) return nullptr;
  std::error_code error;
  const auto found = finished_.find(resolve(path, error));
  return found == finished_.end() ? nullptr : found->second;
}

std::vector<std::string> Staging::namesIn(const std::string& folder) const {
  std::vector<std::string> names;
  std::error_code error;
  const std::string prefix = fs::canonical(folder, error) / "";
  if (error) return names;
  for (auto file = finished_.lower_bound(prefix); file != finished_.end() && file->first.starts_with(prefix); ++file) {
    if (std::string name = file->first.substr(prefix.size()); !name.contains('/')) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace millrace::rt
