// What a killed job leaves beside its outputs.
#pragma once

#include <memory>
#include <string>

#include "runtime/storage/file_descriptor.h"

namespace millrace::rt {

/// A name for something hidden in `folder`, which shows that this process is alive for as long as `claim` is kept.
struct HiddenName {
  explicit HiddenName(const std::string& folder);

  std::string path;
  std::shared_ptr<const FileDescriptor> claim;
};

/// Removes a hidden file, or a folder of files. It is async-signal-safe.
void removeHidden(const std::string& path);

/// Removes what dead processes hid in `folder`, and finishes replacing any folder that one was in the midst of.
/// It looks only once, and leaves what it cannot remove.
void clearLeftovers(const std::string& folder);

}  // namespace millrace::rt
