#include "runtime/shuffle/splitters.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "runtime/shuffle/record.h"

namespace millrace::rt {
namespace {

using Records = std::span<const char* const>;

class SplitterChoice {
 public:
  explicit SplitterChoice(std::size_t share) : share_(share) {}

  /// Cuts `sample` between its groups. `insideGroup` says that they are in fact the keys of one hot group.
  void cut(Records sample, GroupKeySize groupKeySize, bool insideGroup) {
    const auto groupOf = [&](const char* record) {
      const std::string_view key = partsOf(record).key;
      return groupKeySize == nullptr ? key : key.substr(0, static_cast<std::size_t>(groupKeySize(key.begin())));
    };
    std::string_view previous;
    std::size_t sinceCut = 0;
    while (!sample.empty()) {
      const std::string_view group = groupOf(sample.front());
      const Records members(sample.begin(), std::ranges::find_if_not(sample, [&](const char* record) {
                              return partsOf(record).key.starts_with(group);
                            }));
      if (members.size() >= share_) {
        add(group, !insideGroup, /*holdsOneKey=*/groupKeySize == nullptr);
        if (groupKeySize != nullptr) cut(members, nullptr, /*insideGroup=*/true);
        addAfter(group, !insideGroup);
        sinceCut = 0;
      } else {
        if (sinceCut >= share_) {
          // The shorter a splitter is, the likelier it is that one word settles a comparison with it.
          const std::size_t shared = bytes::mismatch(previous.begin(), group.begin(), group.size());
          add(group.substr(0, shared + 1), !insideGroup);
          sinceCut = 0;
        }
        sinceCut += members.size();
      }
      previous = group;
      sample = sample.subspan(members.size());
    }
  }

  std::vector<Splitter> take() { return std::move(splitters_); }

 private:
  void add(std::string_view key, bool startsGroup, bool holdsOneKey = false) {
    while (key.ends_with('\0')) key.remove_suffix(1);
    if (key != splitters_.back().key) splitters_.push_back({.key = std::string(key)});
    splitters_.back().startsGroup |= startsGroup;
    splitters_.back().holdsOneKey |= holdsOneKey;
  }

  /// Adds the least splitter above every key that starts with `prefix`, if there is one.
  void addAfter(std::string_view prefix, bool startsGroup) {
    while (prefix.ends_with('\xFF')) prefix.remove_suffix(1);
    if (prefix.empty()) return;
    std::string key(prefix);
    ++key.back();
    add(key, startsGroup);
  }

  std::size_t share_;
  std::vector<Splitter> splitters_{{.key = "", .startsGroup = true, .holdsOneKey = false}};
};

}  // namespace

std::vector<Splitter> chooseSplitters(Records sample, std::size_t ranges, GroupKeySize groupKeySize) {
  // Rounding up keeps the count from passing `ranges` for want of a few samples. One sample is no sign of a hot key.
  SplitterChoice choice(std::max<std::size_t>((sample.size() + ranges - 1) / ranges, 2));
  choice.cut(sample, groupKeySize, /*insideGroup=*/false);
  return choice.take();
}

}  // namespace millrace::rt
