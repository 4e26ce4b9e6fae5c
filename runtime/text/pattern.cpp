#include "runtime/text/pattern.h"

#include <utility>

#include "runtime/abi/task.h"

namespace millrace::rt {
namespace {

[[noreturn]] void raiseUncompiled(Site site, std::string_view source, int error) {
  std::array<PCRE2_UCHAR, 256> why{};
  pcre2_get_error_message(error, why.data(), why.size());
  raise(site, "cannot compile the pattern " + showValue(source) + ": " + reinterpret_cast<const char*>(why.data()));
}

}  // namespace

Pattern::Pattern(std::string_view source, Site site) : source_(source) {
  Translation translation = translatePattern(source, {}, site);
  groups_ = std::move(translation.groups);
  hasAsciiForm_ = !translation.namesUnicode;
  chain_ = std::move(translation.chain);
}

const pcre2_code* Pattern::compile(Compiled& compiled, PatternForm form, Site site) const {
  const std::scoped_lock lock(compiling_);
  if (compiled.owner) return compiled.owner.get();

  const auto context = own(pcre2_compile_context_create(nullptr));
  pcre2_set_newline(context.get(), PCRE2_NEWLINE_LF);
  if (!form.isAscii) pcre2_set_compile_extra_options(context.get(), PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES);
  const std::uint32_t options = PCRE2_ALT_CIRCUMFLEX | PCRE2_ALT_EXTENDED_CLASS | (form.isAscii ? 0 : PCRE2_UTF);
  const std::string text = translatePattern(source_, form, site).pcre2;
  int error = 0;
  PCRE2_SIZE offset = 0;
  Pcre2Owner<pcre2_code> code(
      pcre2_compile(reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), options, &error, &offset, context.get()));
  if (code) error = pcre2_jit_compile(code.get(), PCRE2_JIT_COMPLETE);
  if (error != 0) raiseUncompiled(site, source_, error);

  compiled.owner = std::move(code);
  compiled.published.store(compiled.owner.get(), std::memory_order_release);
  return compiled.owner.get();
}

}  // namespace millrace::rt
