#include "runtime/text/regex.h"

#include <string>
#include <utility>

#include "runtime/text/matcher.h"
#include "runtime/text/pattern_cache.h"
#include "runtime/text/replacement.h"
#include "runtime/values/text.h"
#include "runtime/values/text_builder.h"

namespace millrace::rt {
namespace {

static_assert(sizeof(SearchState) == 4 * sizeof(std::int64_t), "stdlib/regex.mr keeps one in a tuple of four ints");

struct Workspace {
  PatternCache patterns;
  Matcher matcher;
  Replacement replacement;
};

/// Out of line, so that a caller finds the thread's storage once and not at each use.
[[gnu::noinline]] Workspace& workspace() {
  thread_local Workspace instance;
  return instance;
}

/// `chooseGroup` comes first, so that a wrong group is an error even where nothing matches.
bool extract(Site site, Str text, Str source, Str& result, auto chooseGroup) {
  Workspace& space = workspace();
  const Pattern& pattern = space.patterns.find(source.view(), site);
  const std::int64_t group = chooseGroup(pattern.groups());
  SearchState state;
  return space.matcher.next(pattern, text, state, site) && rt_regex_group(state, text, group, result);
}

[[noreturn]] void raiseNoGroup(Site site, Str pattern, const std::string& group) {
  raise(site, "the pattern " + showValue(pattern.view()) + " has no group " + group);
}

}  // namespace

bool rt_regex_matches(Task& task, Site site, Str text, Str pattern) {
  SearchState state;
  return rt_regex_next(task, site, state, text, pattern) >= 0;
}

bool rt_regex_extract(Task& /*task*/, Site site, Str text, Str pattern, Str& result) {
  return extract(site, text, pattern, result, [](const GroupNames& groups) { return std::min(groups.count(), 1U); });
}

bool rt_regex_extract_numbered(Task& /*task*/, Site site, Str text, Str pattern, std::int64_t group, Str& result) {
  return extract(site, text, pattern, result, [&](const GroupNames& groups) {
    if (group < 0 || std::cmp_greater(group, groups.count())) raiseNoGroup(site, pattern, std::to_string(group));
    return group;
  });
}

bool rt_regex_extract_named(Task& /*task*/, Site site, Str text, Str pattern, Str group, Str& result) {
  return extract(site, text, pattern, result, [&](const GroupNames& groups) {
    if (const std::optional<std::uint32_t> number = groups.find(group.view())) return *number;
    raiseNoGroup(site, pattern, showValue(group.view()));
  });
}

bool rt_regex_find_next(Task& /*task*/, Site site, SearchState& state, Str text, Str pattern, Str& result) {
  Workspace& space = workspace();
  const Pattern& compiled = space.patterns.find(pattern.view(), site);
  if (!space.matcher.next(compiled, text, state, site)) return false;
  if (!rt_regex_group(state, text, compiled.groups().count() == 1 ? 1 : 0, result)) result = emptyText();
  return true;
}

std::int64_t rt_regex_next(Task& /*task*/, Site site, SearchState& state, Str text, Str pattern) {
  Workspace& space = workspace();
  const Pattern& compiled = space.patterns.find(pattern.view(), site);
  return space.matcher.next(compiled, text, state, site) ? std::int64_t{compiled.groups().count()} : -1;
}

Str rt_regex_replace(Task& task, Site site, Str text, Str pattern, Str replacement, std::int64_t count) {
  Workspace& space = workspace();
  const Pattern& compiled = space.patterns.find(pattern.view(), site);
  SearchState state;
  const bool isFound = space.matcher.next(compiled, text, state, site);
  // A wrong escape is an error even where nothing matches.
  if (isFound || replacement.view().contains('\\'))
    space.replacement.parse(replacement.view(), compiled.groups(), site);
  if (!isFound) return share(text);

  Str out = emptyText();
  reserveText(task, out, text.size + kPadding);
  std::int64_t done = 0;
  for (std::int64_t replaced = 1;; ++replaced) {
    rt_text_append(task, out, borrow(text, done, rt_regex_match_begin(state)));
    space.replacement.expand(task, out, text, state);
    done = rt_regex_match_end(state);
    if (replaced == count || !space.matcher.next(compiled, text, state, site)) break;
  }
  rt_text_append(task, out, borrow(text, done, text.size));
  return out;
}

Str rt_regex_escape(Task& task, Str text) {
  constexpr std::string_view kSpecial = "()[]{}?*+-|^$\\.&~# \t\n\r\v\f";
  Str escaped = emptyText();
  char* out = reserveText(task, escaped, 2 * std::size_t{text.size});
  for (const char byte : text.view()) {
    if (kSpecial.contains(byte)) *out++ = '\\';
    *out++ = byte;
  }
  endTextAt(escaped, out);
  return escaped;
}

}  // namespace millrace::rt
