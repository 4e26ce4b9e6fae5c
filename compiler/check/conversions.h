#pragma once

// What converts by itself: an int to a float, a value to or from an optional, and records and containers of those.

#include <string>
#include <unordered_map>
#include <vector>

#include "compiler/tree/make.h"

namespace millrace::check {

[[nodiscard]] bool converts(Type from, Type to);

/// The narrowest type that holds the values of both, or null if there is none.
[[nodiscard]] Type commonType(Type a, Type b);

class Converter {
 public:
  explicit Converter(tree::Program& program) : program_(program) {}

  /// Requires `converts(value->type, to)`. `what` names the value if it must be checked for null.
  [[nodiscard]] tree::Node* convert(tree::Node* value, Type to, const std::string& what);

  /// An operation on values of `type`, which gives null if any operand is null.
  /// Where its result is then checked for null, the operands are checked instead, which keeps the shape
  /// `total + x` that later passes look for.
  [[nodiscard]] tree::Node* passingNull(const tree::Make& make, const tree::Op& op, Type type,
                                        std::vector<tree::Node*> operands);

 private:
  tree::Node* convertRecord(tree::Node* value, Type to, const std::string& what);
  tree::Node* convertContainer(tree::Node* value, Type to, const std::string& what);

  tree::Program& program_;
  std::unordered_map<const tree::Node*, tree::Node> beforePassingNull_;
};

}  // namespace millrace::check
