#pragma once

// Regular expressions, with the syntax and results of Python's `re`. What they find is a slice of `text`.
// A bad pattern, and one that backtracks without end, throw JobError.

#include <cstdint>

#include "runtime/abi/values.h"
#include "runtime/text/search_state.h"
#include "runtime/values/text.h"

namespace millrace::rt {

MR_EXPORT bool rt_regex_matches(Task& task, Site site, Str text, Str pattern);

// A group of the first match: false if there is no match, or the group took no part in it.
/// Group 1, or the whole match if there are no groups.
MR_EXPORT bool rt_regex_extract(Task& task, Site site, Str text, Str pattern, Str& result);
MR_EXPORT bool rt_regex_extract_numbered(Task& task, Site site, Str text, Str pattern, std::int64_t group, Str& result);
MR_EXPORT bool rt_regex_extract_named(Task& task, Site site, Str text, Str pattern, Str group, Str& result);

/// Finds the next match: false if there is none. The result is the only group, or else the whole match.
MR_EXPORT bool rt_regex_find_next(Task& task, Site site, SearchState& state, Str text, Str pattern, Str& result);
/// Finds the next match, and gives the number of the pattern's groups, or -1 if there is no match.
MR_EXPORT std::int64_t rt_regex_next(Task& task, Site site, SearchState& state, Str text, Str pattern);

// These read the last match of a search, so no other search may come between.
MR_INLINE bool rt_regex_group(const SearchState& state, Str text, std::int64_t group, Str& result) {
  const std::optional<Extent> extent = state.group(static_cast<std::size_t>(group));
  if (extent) result = rt_str_between(text, extent->begin, extent->end);
  return extent.has_value();
}
MR_INLINE std::int64_t rt_regex_match_begin(const SearchState& state) { return state.group(0)->begin; }
MR_INLINE std::int64_t rt_regex_match_end(const SearchState& state) { return state.from; }

/// Replaces the first `count` matches if that is positive, and otherwise all.
MR_EXPORT Str rt_regex_replace(Task& task, Site site, Str text, Str pattern, Str replacement, std::int64_t count);

MR_EXPORT Str rt_regex_escape(Task& task, Str text);

}  // namespace millrace::rt
