#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace millrace::rt {

/// Where a roll-up's totals are, with the tables and manifests beside them. It is locked while this lives. Methods
/// throw JobError, and see what the job has written.
class RollUpStore {
 public:
  RollUpStore() = default;
  RollUpStore(const RollUpStore&) = delete;
  RollUpStore& operator=(const RollUpStore&) = delete;
  virtual ~RollUpStore() = default;

  /// What messages call the place of the tables.
  [[nodiscard]] virtual std::string describe() const = 0;
  /// Letters and digits that tell these totals from others; nothing if there are none.
  [[nodiscard]] virtual std::optional<std::string> identity() = 0;

  /// For reading or writing.
  [[nodiscard]] virtual std::string addressOf(const std::string& table) = 0;
  virtual void copyTotalsTo(const std::string& table) = 0;
  [[nodiscard]] virtual std::vector<std::string> tables() = 0;
  virtual void removeTable(const std::string& table) = 0;

  /// The text of each, by name.
  [[nodiscard]] virtual std::map<std::string, std::string> manifests() = 0;
  /// At once, in one step, and only after every table that has been written would outlast a crash.
  virtual void putManifest(const std::string& name, const std::string& text) = 0;
  virtual void removeManifest(const std::string& name) = 0;
};

}  // namespace millrace::rt
