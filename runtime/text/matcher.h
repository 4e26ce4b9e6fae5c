#pragma once

// Running a pattern, with work that is bounded in proportion to the text.
//
// PCRE2's match limit is no such bound. Its count starts again at each position where a match might begin, and a repeat
// of single characters counts once however far it runs, so a limit L allows L × n × n work on n bytes. Hence two ways:
//
// - A short text is searched by the plain code, with a limit that keeps L × n below a constant. Nearly all searches end
//   here, and pay nothing for the bound.
// - A long text, or a short one that reached that limit, is searched by the metered code. Its callouts count every
//   choice and every byte scanned against one budget for all the matches in the text. Outrunning that is an error.
//
// A short ASCII text is first offered to the pattern's Chain, if it has one.
//
// None looks at a clock, so a pattern and a text fail always or never.

#include <cstddef>
#include <cstdint>

#include "runtime/abi/values.h"
#include "runtime/text/pattern.h"
#include "runtime/text/search_state.h"

namespace millrace::rt {

/// One thread's scratch space for searching.
class Matcher {
 public:
  Matcher();

  /// Finds the next match, as Python's `finditer` would. Throws JobError if that takes too much work.
  bool next(const Pattern& pattern, Str text, SearchState& state, Site site);

 private:
  bool search(const Pattern& pattern, Str text, SearchState& state, Site site);
  void makeRoomFor(std::uint32_t groups);
  int run(const pcre2_code* code, Str text, const SearchState& state, pcre2_match_context* context);
  int runMetered(const Pattern& pattern, Str text, SearchState& state, Site site);

  Pcre2Owner<pcre2_jit_stack> stack_;
  Pcre2Owner<pcre2_match_context> plainContext_;
  Pcre2Owner<pcre2_match_context> meteredContext_;
  Pcre2Owner<pcre2_match_data> match_;
  std::size_t* edges_ = nullptr;
  std::uint32_t groupCapacity_ = 0;
};

}  // namespace millrace::rt
