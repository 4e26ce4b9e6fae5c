#include "compiler/backend/code_cache.h"

#include <fcntl.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>
#include <llvm/TargetParser/Host.h>
#include <sys/stat.h>

#include <format>

#include "runtime/launcher/cache.h"

namespace millrace::backend {

namespace {

constexpr std::size_t kDigestBytes = 32;
constexpr std::uint64_t kMostBytes = std::uint64_t{128} << 20;
constexpr std::uint64_t kMostFiles = 500;

std::string digestOf(llvm::StringRef bytes) {
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits({bytes.bytes_begin(), bytes.size()});
  return std::format("{:016x}{:016x}", hash.high64, hash.low64);
}

/// The runtime's layouts are compiled into `mrc`, and no change to that file can leave its ctime as it was.
std::string compilerAndProcessor() {
  struct stat self{};
  if (stat("/proc/self/exe", &self) != 0) return "";
  std::string text = std::format("{} {} {}.{} {}", self.st_ino, self.st_size, self.st_ctim.tv_sec, self.st_ctim.tv_nsec,
                                 llvm::sys::getHostCPUName().str());
  for (const auto& feature : llvm::sys::getHostCPUFeatures()) text += feature.second ? " " + feature.first().str() : "";
  return text;
}

}  // namespace

CachedCode::CachedCode(std::string_view identity) {
  const std::string maker = identity.empty() ? "" : compilerAndProcessor();
  if (maker.empty()) return;
  folder_ = launcher::privateCacheFolder();
  // LLVM prunes only files with such names.
  name_ = "llvmcache-" + digestOf(maker + "\n" + std::string(identity));
}

bool CachedCode::exists() const { return !folder_.empty() && llvm::sys::fs::exists(folder_ + "/" + name_); }

std::unique_ptr<llvm::MemoryBuffer> CachedCode::find() const {
  if (folder_.empty()) return nullptr;
  const std::string path = folder_ + "/" + name_;
  const auto file =
      llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false, /*IsVolatile=*/true);
  if (!file || (*file)->getBufferSize() < kDigestBytes) return nullptr;
  const llvm::StringRef code = (*file)->getBuffer().drop_back(kDigestBytes);
  if ((*file)->getBuffer().take_back(kDigestBytes) != digestOf(name_ + code.str())) return nullptr;
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return llvm::MemoryBuffer::getMemBufferCopy(code);
}

std::string CachedCode::store(llvm::StringRef code) const {
  if (folder_.empty()) return "";
  llvm::CachePruningPolicy policy;
  policy.Interval = std::chrono::seconds(0);
  policy.Expiration = std::chrono::days(90);
  policy.MaxSizePercentageOfAvailableSpace = 0;
  policy.MaxSizeBytes = kMostBytes;
  policy.MaxSizeFiles = kMostFiles;
  llvm::pruneCache(folder_, policy);
  return launcher::storeInCache(folder_, name_, code.str() + digestOf(name_ + code.str()));
}

}  // namespace millrace::backend
