#pragma once

// Where a table's rows go once they are text.

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "runtime/abi/stage.h"
#include "runtime/exec/console.h"

namespace millrace::rt {

class Destination {
 public:
  explicit Destination(char separator) : separator_(separator) {}
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  virtual ~Destination() = default;

  [[nodiscard]] char separator() const { return separator_; }
  [[nodiscard]] virtual bool isReadBack() const = 0;
  virtual void begin(std::span<const Column> columns) = 0;
  /// Takes whole rows. False if it wants no more.
  virtual bool add(std::string_view rows) = 0;
  virtual void finish() = 0;

 private:
  char separator_;
};

/// Delimited text, for `file` or else the console.
[[nodiscard]] std::unique_ptr<Destination> makeDelimited(std::unique_ptr<Output> file, Console& console, char separator,
                                                         bool hasHeader);
/// An aligned table on the console.
[[nodiscard]] std::unique_ptr<Destination> makeAligned(Console& console, std::int64_t maxRows);

}  // namespace millrace::rt
