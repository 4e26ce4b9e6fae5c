#include <map>
#include <ranges>

#include "runtime/plugins/mongodb/collection_store.h"
#include "runtime/plugins/mongodb/reader.h"
#include "runtime/updates/mongodb_plugin.h"

namespace millrace::rt::mongo {
namespace {

class Targets final : public Collections {
 public:
  Targets(std::string tempDir, std::function<void(const std::string&)> onWait)
      : tempDir_(std::move(tempDir)), onWait_(std::move(onWait)) {}

  std::unique_ptr<FileWriter> write(const WriteOptions& options, std::span<const Shape> columns) override {
    return targetAt(options.path).write(options, columns);
  }

  std::unique_ptr<FileWriter> writeShare(const std::string& address, std::span<const Shape> columns) override {
    const Address share(address);
    return targetAt(share.with(share.collection.substr(0, share.collection.rfind(".share."))))
        .writeBeside(share.collection, columns);
  }

  std::unique_ptr<RollUpStore> openStore(const std::string& address) override {
    return openCollectionStore(targetAt(address));
  }

  [[nodiscard]] std::string addressToRead(const std::string& address) const override {
    const auto found = targets_.find(keyOf(address));
    return found == targets_.end() ? address : found->second.server().address().with(found->second.current());
  }

  void commit() override {
    for (Target& target : std::views::values(targets_)) target.commit();
  }

 private:
  static std::string keyOf(const std::string& address) {
    const Address parts(address);
    return addressName(parts.with(parts.collection));
  }

  Target& targetAt(const std::string& address) {
    const std::string key = keyOf(address);
    return targets_.try_emplace(key, address, tempDir_, [&] { onWait_(key); }, !targets_.empty()).first->second;
  }

  std::string tempDir_;
  std::function<void(const std::string&)> onWait_;
  std::map<std::string, Target> targets_;
};

std::unique_ptr<Collections> makeOutputs(const std::string& tempDir, std::function<void(const std::string&)> onWait) {
  return std::make_unique<Targets>(tempDir, std::move(onWait));
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the runtime looks it up by name.
MR_EXPORT const MongodbPlugin millrace_mongodb{.open = openCollection, .makeOutputs = makeOutputs};

}  // namespace millrace::rt::mongo
