#include "runtime/text/pattern_syntax.h"

#include <map>
#include <utility>

#include "runtime/text/pattern_atoms.h"

namespace millrace::rt {
namespace {

// PCRE2's limits, less the groups that the translation adds.
constexpr int kDeepestGroup = 200;
constexpr std::uint32_t kLargestCount = 65535;
constexpr std::uint32_t kLargestCallout = 255;

/// How many characters something matches, if always the same number.
using Width = std::optional<std::uint64_t>;

struct Piece {
  std::string text;
  Width width = 1;
  bool isRepeatable = true;
  /// Set if it can be part of a chain.
  std::optional<std::vector<Link>> links;
};

struct Repeat {
  std::uint32_t least = 0;
  std::optional<std::uint32_t> most;
};

Piece anchor(std::string text, std::optional<Link> link = std::nullopt) {
  return {.text = std::move(text), .width = 0, .isRepeatable = false, .links = link.transform([](const Link& only) {
            return std::vector{only};
          })};
}

Piece oneOf(std::string text, const AsciiSet& members) {
  return {.text = std::move(text), .links = std::vector<Link>{link::Repeat{.members = members}}};
}

/// A chain repeats only single characters. `mark` is what ends the count.
std::optional<std::vector<Link>> repeatedLinks(const Piece& item, Repeat repeat, char mark) {
  using enum link::Repeat::Greed;
  if (!item.links || item.text.starts_with('(')) return std::nullopt;
  link::Repeat repeated = std::get<link::Repeat>(item.links->front());
  repeated.least = repeat.least;
  repeated.most = repeat.most.value_or(link::Repeat::kUnbounded);
  if (mark != '}') repeated.greed = mark == '?' ? Lazy : Possessive;
  return std::vector<Link>{repeated};
}

/// `item`, ready for its count. PCRE2 10.47 studies how a match must begin, and two things lead it to skip real ones.
std::string shieldFromOptimizer(const std::string& item, Repeat repeat) {
  // It takes the second alternative of `(a|.*){0}` for the start of the pattern.
  if (item.starts_with('(')) return repeat.most == 0U ? "(?:" + item + ")" : item;
  // Its JIT carries a character's count over to another path, so that `a?b[ab]{0,2}` does not match "b". That study
  // ends at a group that is skipped, which costs nothing to run.
  return repeat.most.value_or(repeat.least) > 1 ? "(?:){0}" + item : item;
}

class Translator {
 public:
  Translator(std::string_view pattern, PatternForm form, Site site)
      : reader_(pattern, "pattern", site), atoms_(reader_, flags_, form.isAscii), isMetered_(form.isMetered) {}

  Translation translate() && {
    takeLeadingFlags();
    const std::string flags = "(?" + spellFlags() + ")";
    const Piece whole = takeAlternatives();
    if (!reader_.atEnd()) reader_.fail(reader_.offset(), "this `)` closes nothing");
    for (const auto& [group, offset] : conditions_) requireGroup(group, offset);
    // PCRE2 10.47 makes repeats possessive where it thinks that safe, and atomic groups mislead it: `a?(?>|b)a` would
    // not match "a".
    const std::string options = hasAtomicGroup_ ? "(*NO_AUTO_POSSESS)" : "";
    return {.pcre2 = options + flags + whole.text,
            .groups = std::move(groups_),
            .namesUnicode = atoms_.namesUnicode(),
            .chain = whole.links.and_then(Chain::of)};
  }

 private:
  [[nodiscard]] std::string callout(std::uint32_t group = 0) const {
    return isMetered_ ? "(?C" + std::to_string(group <= kLargestCallout ? group : 0) + ")" : "";
  }

  /// Comments, and white space in a verbose pattern.
  void skipIgnored() {
    while (!reader_.atEnd()) {
      const std::size_t start = reader_.offset();
      if (reader_.take("(?#")) {
        if (!skipPast(")")) reader_.fail(start, "this comment is never closed");
      } else if (flags_.isVerbose && reader_.take("#")) {
        skipPast("\n");
      } else if (flags_.isVerbose && std::string_view(" \t\n\r\v\f").contains(reader_.peek())) {
        reader_.takeCharacter();
      } else {
        return;
      }
    }
  }

  bool skipPast(std::string_view terminator) {
    while (!reader_.take(terminator)) {
      reader_.take("\\");
      if (reader_.atEnd()) return false;
      reader_.takeCharacter();
    }
    return true;
  }

  Piece takeAlternatives() {
    Piece all = takeSequence();
    if (reader_.peek() == '|') all.text += callout();
    while (reader_.take("|")) {
      const Piece next = takeSequence();
      all.text += "|" + next.text + callout();
      if (all.width != next.width) all.width.reset();
      all.links.reset();
    }
    return all;
  }

  Piece takeSequence() {
    Piece all{.width = 0, .links = std::vector<Link>()};
    for (skipIgnored(); !reader_.atEnd() && reader_.peek() != '|' && reader_.peek() != ')'; skipIgnored()) {
      const Piece next = takeRepeatedItem();
      all.text += next.text;
      if (!next.links) all.links.reset();
      if (all.links) all.links->append_range(*next.links);
      all.width = all.width && next.width ? Width(*all.width + *next.width) : std::nullopt;
    }
    return all;
  }

  Piece takeRepeatedItem() {
    const std::size_t start = reader_.offset();
    if (takeRepeat()) reader_.fail(start, "there is nothing to repeat");
    Piece item = takeItem();
    if (!item.isRepeatable) return item;
    skipIgnored();
    const std::optional<Repeat> repeat = takeRepeat();
    if (!repeat) return item;
    std::string count = std::to_string(repeat->least) + "," + (repeat->most ? std::to_string(*repeat->most) : "") + "}";
    if (reader_.peek() == '?' || reader_.peek() == '+') count += static_cast<char>(reader_.takeCharacter());
    if (count.ends_with('+') && item.text.starts_with('(')) hasAtomicGroup_ = true;
    const bool isFixed = item.width && (repeat->most == repeat->least || item.width == 0);
    return {.text = callout() + shieldFromOptimizer(item.text, *repeat) + "{" + count + callout(),
            .width = isFixed ? Width(*item.width * repeat->least) : std::nullopt,
            .links = repeatedLinks(item, *repeat, count.back())};
  }

  std::optional<Repeat> takeRepeat() {
    const std::size_t start = reader_.offset();
    if (reader_.take("*")) return Repeat{.least = 0};
    if (reader_.take("+")) return Repeat{.least = 1};
    if (reader_.take("?")) return Repeat{.least = 0, .most = 1};
    if (reader_.peek(1) == '}' || !reader_.take("{")) return std::nullopt;
    const std::uint32_t least = reader_.takeNumber().value_or(0);
    const std::optional<std::uint32_t> most = reader_.take(",") ? reader_.takeNumber() : least;
    if (!reader_.take("}")) {
      reader_.moveTo(start);  // The brace stands for itself.
      return std::nullopt;
    }
    if (most.value_or(least) < least) reader_.fail(start, "the least count is above the most");
    if (most.value_or(least) > kLargestCount) reader_.fail(start, "a count cannot be above 65535");
    return Repeat{.least = least, .most = most};
  }

  Piece takeItem() {
    const std::size_t start = reader_.offset();
    switch (const char32_t character = reader_.takeCharacter()) {
      case '.': return oneOf(".", AsciiSet().set().set('\n', flags_.dotTakesAll));
      case '^': return flags_.isMultiline ? anchor("^") : anchor("^", link::TextStart());
      case '$': return flags_.isMultiline ? anchor("$") : anchor("$", link::TextEnd{.allowsNewline = true});
      case '[': return atom(atoms_.takeSet());
      case '\\': return takeEscape(start);
      case '(': return takeGroup(start);
      default: return atom(atoms_.literal(character));
    }
  }

  Piece atom(std::string text) { return oneOf(std::move(text), atoms_.takeMembers()); }

  Piece takeEscape(std::size_t start) {
    if (reader_.take("A")) return anchor("\\A", link::TextStart());
    if (reader_.take("Z")) return anchor("\\z", link::TextEnd{.allowsNewline = false});
    if (reader_.take("b")) return anchor(atoms_.wordBoundary(true));
    if (reader_.take("B")) return anchor(atoms_.wordBoundary(false));
    if (std::optional<std::string> text = atoms_.takeEscape()) return atom(std::move(*text));
    return backReference(reader_.takeNumber(2).value_or(0), start);
  }

  void requireGroup(std::uint32_t group, std::size_t offset) const {
    if (group == 0 || group > groups_.count()) reader_.fail(offset, "there is no group " + std::to_string(group));
  }

  [[nodiscard]] Piece backReference(std::uint32_t group, std::size_t start) const {
    requireGroup(group, start);
    const auto closed = closedGroups_.find(group);
    if (closed == closedGroups_.end()) reader_.fail(start, "a group cannot refer to itself");
    return {.text = (flags_.ignoresCase ? "(?i:" : "(?:") + callout(group) + "\\g{" + std::to_string(group) + "})",
            .width = closed->second};
  }

  Piece takeGroup(std::size_t start) {
    if (reader_.take("?P=")) return backReference(reader_.takeNamedGroup(groups_, ")"), start);
    if (++depth_ > kDeepestGroup) reader_.fail(start, "groups are nested too deeply");
    Piece group = takeGroupContents(start);
    --depth_;
    if (!reader_.take(")")) reader_.fail(start, "this `(` is never closed");
    group.text = "(" + group.text + ")";
    return group;
  }

  Piece takeGroupContents(std::size_t start) {
    if (!reader_.take("?")) return takeCapture("");
    if (reader_.take("P<")) {
      const std::string_view name = reader_.takeName(">");
      if (groups_.find(name)) reader_.fail(start, "there is already a group " + showValue(name));
      return takeCapture(name);
    }
    if (reader_.take("(")) return takeConditional();
    if (reader_.take(">")) {
      hasAtomicGroup_ = true;
      Piece inside = takeAfter("?>");
      inside.links.reset();
      return inside;
    }
    for (const std::string assertion : {"=", "!", "<=", "<!"}) {
      if (!reader_.take(assertion)) continue;
      Piece inside = takeAfter("?" + assertion);
      if (assertion.starts_with('<') && !inside.width) reader_.fail(start, "a look-behind must have a fixed width");
      inside.width = 0;
      inside.links.reset();
      return inside;
    }
    if (reader_.peek() == '<') reader_.fail(start, "a named group is written (?P<name>...)");
    return takeWithFlags(start);
  }

  Piece takeAfter(const std::string& opening) {
    Piece inside = takeAlternatives();
    inside.text.insert(0, opening);
    return inside;
  }

  Piece takeCapture(std::string_view name) {
    const std::uint32_t group = groups_.add(name);
    Piece inside = takeAlternatives();
    closedGroups_[group] = inside.width;
    if (inside.links) {
      inside.links->insert(inside.links->begin(), link::GroupEdge{2UZ * group});
      inside.links->emplace_back(link::GroupEdge{(2UZ * group) + 1});
    }
    return inside;
  }

  /// `(?(group)yes|no)`
  Piece takeConditional() {
    const std::size_t start = reader_.offset();
    const std::optional<std::uint32_t> number = reader_.takeNumber();
    if (number && !reader_.take(")")) reader_.fail(start, "expected a group's number, and then `)`");
    const std::uint32_t group = number ? *number : reader_.takeNamedGroup(groups_, ")");
    conditions_.emplace(group, start);
    const Piece yes = takeSequence();
    const Piece no = reader_.take("|") ? takeSequence() : Piece{.width = 0};
    if (reader_.peek() == '|') reader_.fail(reader_.offset(), "a condition chooses between only two alternatives");
    return {.text = "?(" + std::to_string(group) + ")" + yes.text + "|" + no.text,
            .width = yes.width == no.width ? yes.width : std::nullopt};
  }

  /// `(?:…)` and `(?i-s:…)`
  Piece takeWithFlags(std::size_t start) {
    const PatternFlags outer = flags_;
    const bool hasFlags = takeFlags(true);
    if (reader_.take("-") && !takeFlags(false)) reader_.fail(reader_.offset(), "expected a flag to turn off");
    if (hasFlags && reader_.peek() == ')') reader_.fail(start, "flags for the whole pattern must come first");
    if (!reader_.take(":")) reader_.fail(start, "unknown flag or kind of group");
    Piece inside = takeAfter("?" + spellFlags() + ":");
    flags_ = outer;
    return inside;
  }

  void takeLeadingFlags() {
    while (true) {
      skipIgnored();
      const std::size_t start = reader_.offset();
      const PatternFlags before = flags_;
      if (reader_.take("(?") && takeFlags(true) && reader_.take(")")) continue;
      reader_.moveTo(start);
      flags_ = before;
      return;
    }
  }

  /// False if there are none.
  bool takeFlags(bool value) {
    const std::size_t start = reader_.offset();
    for (;; reader_.takeCharacter()) {
      switch (const char letter = reader_.peek()) {
        case 'i': flags_.ignoresCase = value; break;
        case 'm': flags_.isMultiline = value; break;
        case 's': flags_.dotTakesAll = value; break;
        case 'x': flags_.isVerbose = value; break;
        case 'a':
        case 'u':
          if (!value) reader_.fail(reader_.offset(), "this flag cannot be turned off");
          flags_.asciiOnly = letter == 'a';
          break;
        default: return reader_.offset() > start;
      }
    }
  }

  [[nodiscard]] std::string spellFlags() const {
    std::string letters = "^";
    if (flags_.ignoresCase && !flags_.asciiOnly) letters += 'i';
    if (flags_.isMultiline) letters += 'm';
    if (flags_.dotTakesAll) letters += 's';
    return letters;
  }

  PatternReader reader_;
  PatternFlags flags_;
  AtomTranslator atoms_;
  bool isMetered_;
  bool hasAtomicGroup_ = false;
  int depth_ = 0;
  GroupNames groups_;
  std::map<std::uint32_t, Width> closedGroups_;
  /// The groups that conditions test, which may come later in the pattern, and where they are named.
  std::map<std::uint32_t, std::size_t> conditions_;
};

}  // namespace

Translation translatePattern(std::string_view pattern, PatternForm form, Site site) {
  return Translator(pattern, form, site).translate();
}

}  // namespace millrace::rt
