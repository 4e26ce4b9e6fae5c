#include "runtime/text/matcher.h"

#include <algorithm>
#include <limits>
#include <string>

#include "runtime/values/byte_vector.h"

namespace millrace::rt {
namespace {

constexpr std::uint32_t kLongestPlainText = 8192;

/// Enough to back up over a line of a log a few times, and less for texts where that would allow too much.
std::uint32_t plainLimit(std::uint32_t size) {
  constexpr std::uint32_t kMostWorkPerByte = 1U << 19U;
  const std::uint32_t ample = (4 * size) + 256;
  return ample * size <= kMostWorkPerByte ? ample : kMostWorkPerByte / size;
}

/// Work is counted in bytes scanned. A step is a callout, which takes about as long as this many.
constexpr std::int64_t kStepWork = 16;

/// A harmless quadratic pattern passes on some kilobytes. The allowance for that grows with the square of the size, and
/// is no constant, so that an exponential pattern is still stopped at once by a short text.
std::int64_t allowedSteps(std::int64_t size) {
  const std::int64_t side = std::min<std::int64_t>(size, 8000);
  return (100 * size) + std::max(1000 * (side + 16), 2 * side * side);
}

/// Each turn of a repeated group keeps a frame for backing up. Only the pages that are reached take memory.
constexpr std::size_t kUsualStackBytes = std::size_t{1} << 20U;
std::size_t deepStackBytes(std::size_t size) {
  return std::min((8 * kUsualStackBytes) + (512 * size), std::size_t{1} << 30U);
}

Pcre2Owner<pcre2_jit_stack> makeStack(std::size_t bytes) { return own(pcre2_jit_stack_create(bytes, bytes, nullptr)); }

struct Meter {
  std::int64_t& work;
  std::int64_t budget;
  std::size_t position;

  static int charge(pcre2_callout_block* block, void* self) {
    Meter& meter = *static_cast<Meter*>(self);
    std::size_t scanned = block->current_position - std::min(meter.position, block->current_position);
    meter.position = block->current_position;
    // A back-reference may compare all of its group and then fail, which moves nothing.
    if (const std::size_t group = block->callout_number; group != 0 && group < block->capture_top) {
      scanned += block->offset_vector[(2 * group) + 1] - block->offset_vector[2 * group];
    }
    meter.work += kStepWork + static_cast<std::int64_t>(scanned);
    return meter.work <= meter.budget ? 0 : PCRE2_ERROR_CALLOUT;
  }
};

bool isAscii(Str text) {
  std::uint64_t found = 0;
  std::size_t block = 0;
  for (; block + 64 < text.size; block += 64) found |= ByteVector<64>(text.data + block).nonAscii();
  return (found | (ByteVector<64>(text.data + block).nonAscii() & lowBits(text.size - block))) == 0;
}

[[noreturn]] void raiseTooHard(Site site, const Pattern& pattern, Str text, int error) {
  const std::string need = error == PCRE2_ERROR_JIT_STACKLIMIT
                               ? std::to_string(deepStackBytes(text.size) >> 20U) + " MiB"
                               : std::to_string(allowedSteps(text.size)) + " steps";
  raise(site,
        "the pattern " + showValue(pattern.source()) + " backtracks too much: it needs more than " + need +
            " for the " + std::to_string(text.size) + " bytes of " + showValue(text.view()) +
            "\nhelp: leave it one way to match: avoid a repeat of a repeat, as in `(a+)+`, write `[^,]*` for `.*`, "
            "or anchor it with `^`; to trim text, use `strip`");
}

}  // namespace

Matcher::Matcher()
    : stack_(makeStack(kUsualStackBytes)),
      plainContext_(own(pcre2_match_context_create(nullptr))),
      meteredContext_(own(pcre2_match_context_create(nullptr))) {
  pcre2_jit_stack_assign(plainContext_.get(), nullptr, stack_.get());
  pcre2_set_match_limit(meteredContext_.get(), std::numeric_limits<std::uint32_t>::max());
}

bool Matcher::next(const Pattern& pattern, Str text, SearchState& state, Site site) {
  using enum SearchState::Alphabet;
  if (state.alphabet == Unknown) state.alphabet = pattern.hasAsciiForm() && isAscii(text) ? Ascii : Unicode;
  if (pattern.groups().count() >= groupCapacity_) [[unlikely]]
    makeRoomFor(pattern.groups().count() + 1);

  if (!search(pattern, text, state, site)) return false;
  state.edges = edges_;
  state.from = static_cast<std::int64_t>(edges_[1]);
  state.wasEmpty = edges_[0] == edges_[1];
  return true;
}

bool Matcher::search(const Pattern& pattern, Str text, SearchState& state, Site site) {
  int result = PCRE2_ERROR_MATCHLIMIT;
  if (text.size <= kLongestPlainText) [[likely]] {
    const bool isAscii = state.alphabet == SearchState::Alphabet::Ascii;
    if (isAscii && pattern.chain()) {
      const Chain::Outcome outcome = pattern.chain()->search(text, static_cast<std::size_t>(state.from), edges_);
      if (outcome != Chain::Outcome::GaveUp) return outcome == Chain::Outcome::Found;
    }
    pcre2_set_match_limit(plainContext_.get(), plainLimit(text.size));
    result = run(pattern.code({.isAscii = isAscii}, site), text, state, plainContext_.get());
  }
  if (result < PCRE2_ERROR_NOMATCH) [[unlikely]]
    result = runMetered(pattern, text, state, site);
  if (result == PCRE2_ERROR_NOMATCH) return false;
  static_assert(SearchState::kUnset == PCRE2_UNSET);
  for (std::size_t group = result; group <= pattern.groups().count(); ++group) edges_[2 * group] = SearchState::kUnset;
  return true;
}

void Matcher::makeRoomFor(std::uint32_t groups) {
  match_ = own(pcre2_match_data_create(groups, nullptr));
  edges_ = pcre2_get_ovector_pointer(match_.get());
  groupCapacity_ = groups;
}

int Matcher::run(const pcre2_code* code, Str text, const SearchState& state, pcre2_match_context* context) {
  return pcre2_jit_match(code, reinterpret_cast<PCRE2_SPTR>(text.data), text.size, static_cast<PCRE2_SIZE>(state.from),
                         state.wasEmpty ? PCRE2_NOTEMPTY_ATSTART : 0, match_.get(), context);
}

int Matcher::runMetered(const Pattern& pattern, Str text, SearchState& state, Site site) {
  const pcre2_code* const code =
      pattern.code({.isAscii = state.alphabet == SearchState::Alphabet::Ascii, .isMetered = true}, site);
  Meter meter{.work = state.work,
              .budget = allowedSteps(text.size) * kStepWork,
              .position = static_cast<std::size_t>(state.from)};
  pcre2_set_callout(meteredContext_.get(), Meter::charge, &meter);
  const auto runOn = [&](const Pcre2Owner<pcre2_jit_stack>& stack) {
    pcre2_jit_stack_assign(meteredContext_.get(), nullptr, stack.get());
    return run(code, text, state, meteredContext_.get());
  };
  int result = runOn(stack_);
  // The deep stack is not kept, or whether a text fits would depend on what this thread had seen before.
  if (result == PCRE2_ERROR_JIT_STACKLIMIT) result = runOn(makeStack(deepStackBytes(text.size)));
  if (result < PCRE2_ERROR_NOMATCH) raiseTooHard(site, pattern, text, result);
  return result;
}

}  // namespace millrace::rt
