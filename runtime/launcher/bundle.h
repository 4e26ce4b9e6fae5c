#pragma once

// The layout of a built executable: the launcher, the files that it carries, an Entry for each, and a Trailer.

#include <array>
#include <cstdint>

#include "runtime/abi/carried_plugin.h"

namespace millrace::bundle {

enum class Role : std::uint8_t {
  /// Loaded always. It comes after the libraries that it needs.
  Library,
  /// The script for x86-64-v2, or for x86-64-v3. One of them is loaded.
  BaselineJob,
  Avx2Job,
  /// A plug-in, last, and the libraries that the runtime lacks for it. Each is a zstd frame, and is loaded on first
  /// use.
  ParquetLibrary,
  MongodbLibrary,
  /// Libraries of `extern fn`s, from `mrc build --library` and from `@library`. They come after the runtime. Each is
  /// its path when the job was built, a zero byte, and its file, unless the system is to find it by that name.
  GivenLibrary,
  DeclaredLibrary,
};

constexpr Role roleOf(rt::Plugin plugin) {
  return plugin == rt::Plugin::Parquet ? Role::ParquetLibrary : Role::MongodbLibrary;
}

struct Entry {
  std::uint64_t offset;
  std::uint64_t size;
  Role role;
  /// Its name in the cache, which starts with a hash of its content. Zeros fill the rest.
  std::array<char, 111> name;
};
static_assert(sizeof(Entry) == 128, "padding would put stray bytes in the file");

struct Trailer {
  static constexpr std::array<char, 8> kMagic = {'M', 'i', 'l', 'l', 'r', 'a', 'c', 'e'};

  std::uint64_t entryCount;
  std::array<char, 8> magic = kMagic;
};

}  // namespace millrace::bundle
