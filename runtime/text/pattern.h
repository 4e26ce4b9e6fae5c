#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <string>
#include <string_view>

#include "runtime/text/pattern_syntax.h"
#include "runtime/text/pcre2_library.h"

namespace millrace::rt {

/// A regular expression that threads share. Each form of it is compiled to machine code when it is first needed.
class Pattern {
 public:
  /// Throws JobError if `source` is not a pattern.
  Pattern(std::string_view source, Site site);

  [[nodiscard]] std::string_view source() const { return source_; }
  [[nodiscard]] const GroupNames& groups() const { return groups_; }
  [[nodiscard]] bool hasAsciiForm() const { return hasAsciiForm_; }
  [[nodiscard]] const std::optional<Chain>& chain() const { return chain_; }

  /// Throws JobError if the pattern is too large.
  const pcre2_code* code(PatternForm form, Site site) const {
    Compiled& compiled = forms_[form.isAscii ? 1 : 0][form.isMetered ? 1 : 0];
    const pcre2_code* const code = compiled.published.load(std::memory_order_acquire);
    return code != nullptr ? code : compile(compiled, form, site);
  }

 private:
  struct Compiled {
    std::atomic<const pcre2_code*> published = nullptr;
    Pcre2Owner<pcre2_code> owner;
  };

  const pcre2_code* compile(Compiled& compiled, PatternForm form, Site site) const;

  std::string source_;
  GroupNames groups_;
  bool hasAsciiForm_ = false;
  std::optional<Chain> chain_;
  mutable std::array<std::array<Compiled, 2>, 2> forms_;
  mutable std::mutex compiling_;
};

}  // namespace millrace::rt
