#include "runtime/json/failure.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_set>
#include <vector>

#include "runtime/json/walker.h"
#include "runtime/values/ascii.h"
#include "runtime/values/text_builder.h"

namespace millrace::rt {
namespace {

struct LoggedMember {
  std::int64_t number;
  std::int64_t outcome;
};

bool isName(std::string_view key) {
  constexpr std::size_t kLongest = 60;
  const auto fits = [](char c) {
    return ascii::isAlphanumeric(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80;
  };
  return !key.empty() && key.size() <= kLongest && !ascii::isDigit(key.front()) && std::ranges::all_of(key, fits);
}

/// The keys and indices that lead to where a Walker is.
class Path {
 public:
  explicit Path(std::int64_t end = std::numeric_limits<std::int64_t>::max()) : end_(end) {}

  [[nodiscard]] bool endsAt(std::int64_t at) const { return at >= end_; }
  void enter() { steps_.emplace_back(); }
  void leave() { steps_.pop_back(); }
  void nextItem() { ++steps_.back().index; }
  void clearKey() { steps_.back().key.reset(); }
  void setKey(std::string_view key) { steps_.back().key = key; }

  /// Such as `items[2].price`.
  [[nodiscard]] std::string spell() const {
    constexpr std::size_t kShownSteps = 20;
    std::string text;
    for (std::size_t i = 0; i < std::min(steps_.size(), kShownSteps); ++i) {
      const auto& [index, key] = steps_[i];
      if (index >= 0) text += "[" + std::to_string(index) + "]";
      if (!key) continue;
      text += isName(*key) ? "." + printable(*key) : "[" + showValue(*key) + "]";
    }
    if (text.starts_with('.')) text.erase(0, 1);
    return steps_.size() > kShownSteps ? text + "…" : text;
  }

 private:
  struct Step {
    std::int64_t index = -1;
    std::optional<std::string_view> key;
  };

  std::int64_t end_;
  std::vector<Step> steps_;
};

}  // namespace

std::string json::Fault::spell() const {
  return (path.empty() ? "" : " at `" + path + "`") + ": expected " + expected + ", but found " + found;
}

std::optional<json::Fault> json::syntaxFault(Str text) {
  Path path;
  const Stop stop = Walker(text, rt_json_spaces(text, 0), path).run();
  if (stop.expected == nullptr && stop.at == text.size) return std::nullopt;
  const std::string_view rest = borrow(text, stop.at, text.size).view();
  return Fault{.path = path.spell(),
               .expected = stop.expected == nullptr ? "the end of the text" : stop.expected,
               .found = rest.empty() ? "the end of " + showValue(text.view()) : showValue(rest)};
}

json::Fault json::valueFault(Str text, std::int64_t at, std::string_view expected) {
  Path path(at);
  std::ignore = Walker(text, rt_json_spaces(text, 0), path).run();
  std::string_view value = borrow(text, at, rt_json_skip(text, at)).view();
  value = value.substr(0, value.find_last_not_of(" \t\r\n") + 1);
  const bool isString = value.starts_with('"');
  return {.path = path.spell(),
          .expected = printable(expected),
          .found = isString ? "the string " + showValue(value.substr(1, value.size() - 2)) : showValue(value)};
}

void rt_json_log_member(Task& task, Str& log, std::int64_t number, std::int64_t outcome) {
  const LoggedMember member{.number = number, .outcome = outcome};
  appendText(task, log, {reinterpret_cast<const char*>(&member), sizeof member});
}

std::int64_t rt_json_logged_failure(Str log) {
  std::int64_t failure = 0;
  std::unordered_set<std::int64_t> later;
  for (std::size_t end = log.size; end != 0; end -= sizeof(LoggedMember)) {
    LoggedMember member{};
    std::memcpy(&member, log.data + end - sizeof member, sizeof member);
    if (later.insert(member.number).second && member.outcome < 0) failure = member.outcome;
  }
  return failure;
}

void rt_json_raise(Task& /*task*/, Site site, Str text, std::int64_t failure, Str expectations) {
  std::optional<json::Fault> fault = json::syntaxFault(text);
  if (!fault) {
    std::string_view expected = expectations.view();
    for (std::int64_t number = ~failure >> 32; number > 0; --number) expected.remove_prefix(expected.find('\0') + 1);
    fault = json::valueFault(text, static_cast<std::uint32_t>(~failure), expected.substr(0, expected.find('\0')));
  }
  raise(site,
        "cannot parse the JSON" + fault->spell() + "\nhelp: `try_parse_json` gives null for text that does not fit");
}

}  // namespace millrace::rt
