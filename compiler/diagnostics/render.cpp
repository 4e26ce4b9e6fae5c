// Lays out errors as rustc does:
//
//   error: no field `lien`
//    --> job.mr:3:14
//     |
//   3 |     emit row.lien
//     |              ^^^^ a label
//   help: did you mean `line`?

#include <utf8proc.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "compiler/diagnostics/diagnostics.h"
#include "runtime/abi/error.h"

namespace millrace {
namespace {

constexpr std::size_t kMostErrorsShown = 20;
constexpr std::size_t kWindowBytes = 160;
constexpr std::size_t kWindowBytesBeforeSpan = 60;

constexpr std::string_view kRed = "\x1b[1;31m";
constexpr std::string_view kBlue = "\x1b[1;34m";
constexpr std::string_view kCyan = "\x1b[1;36m";
constexpr std::string_view kBold = "\x1b[1m";
constexpr std::string_view kPlain = "\x1b[0m";

/// Source text as it is shown. Tabs become spaces, since their width depends on the terminal.
std::string displayed(std::string_view text) {
  std::string result;
  for (std::size_t tab = text.find('\t'); tab != std::string_view::npos; tab = text.find('\t')) {
    result += rt::printable(text.substr(0, tab)) + "    ";
    text.remove_prefix(tab + 1);
  }
  return result + rt::printable(text);
}

/// How many cells of a terminal some `displayed` text takes.
std::size_t widthOf(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    utf8proc_int32_t codePoint = 0;
    text.remove_prefix(utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                        static_cast<utf8proc_ssize_t>(text.size()), &codePoint));
    width += utf8proc_charwidth(codePoint);
  }
  return width;
}

std::size_t startOfCharacter(std::string_view text, std::size_t at) {
  const auto isInside = [&] { return at > 0 && at < text.size() && (static_cast<unsigned char>(text[at]) >> 6) == 2; };
  for (int steps = 0; steps < 3 && isInside(); ++steps) --at;
  return at;
}

/// The first line of a span, cut to a window around it, and the cells that the span covers there.
struct MarkedLine {
  std::string text;
  std::size_t indent = 0;
  std::size_t width = 0;
};

MarkedLine markLine(Span span, std::uint32_t number) {
  const std::string_view line = span.file->line(number);
  const auto lineStart = static_cast<std::size_t>(line.data() - span.file->shownText().data());
  const auto withinLine = [&](std::size_t offset) {
    return std::clamp(offset, lineStart, lineStart + line.size()) - lineStart;
  };
  const std::size_t begin = withinLine(span.begin);
  const bool cutsStart = line.size() > kWindowBytes && begin > kWindowBytes / 2;
  const std::size_t from = cutsStart ? startOfCharacter(line, begin - kWindowBytesBeforeSpan) : 0;
  const std::size_t to = startOfCharacter(line, std::min(line.size(), from + kWindowBytes));
  const std::size_t end = std::clamp(withinLine(span.end), begin, to);

  const std::string before = (cutsStart ? "..." : "") + displayed(line.substr(from, begin - from));
  const std::string marked = displayed(line.substr(begin, end - begin));
  return {.text = before + marked + displayed(line.substr(end, to - end)) + (to < line.size() ? "..." : ""),
          .indent = widthOf(before),
          .width = std::max<std::size_t>(widthOf(marked), 1)};
}

class Renderer {
 public:
  explicit Renderer(bool colour) : colour_(colour) {}

  [[nodiscard]] std::string take() { return std::move(out_); }

  void diagnostic(const Diagnostic& error) {
    headline(error.message);
    excerpts(error.span, error.labels);
    for (const Diagnostic::Label& label : error.labels) {
      if (label.span.file == nullptr) footnote("note", label.text);
    }
    for (const std::string& hint : error.hints) footnote("help", hint);
  }

  void headline(std::string_view message) {
    if (!out_.empty()) out_ += '\n';
    paint(kRed, "error");
    paint(kBold, ": " + rt::printable(message));
    out_ += '\n';
  }

  void excerpts(Span main, std::span<const Diagnostic::Label> labels) {
    std::vector<Mark> marks = marksOf(main, labels);
    if (marks.empty()) return;
    const std::uint32_t lastLine = std::ranges::max(marks, {}, &Mark::line).line;
    margin_.assign(std::to_string(lastLine).size(), ' ');

    // The first mark of a file is the one that names the place; its lines are then shown in order.
    while (!marks.empty()) {
      const Span first = marks.front().span;
      const auto rest = std::ranges::stable_partition(marks, [&](const Mark& m) { return m.span.file == first.file; });
      const std::span inFile(marks.begin(), rest.begin());
      std::ranges::stable_sort(inFile, {}, [](const Mark& mark) { return mark.span.begin; });
      place(first == main ? "--> " : "::: ", first);
      lines(inFile);
      marks.erase(marks.begin(), rest.begin());
    }
  }

 private:
  struct Mark {
    Span span;
    std::uint32_t line = 0;
    std::string_view text;
    bool isMain = false;
  };

  static std::vector<Mark> marksOf(Span main, std::span<const Diagnostic::Label> labels) {
    std::vector<Mark> marks;
    const auto add = [&](Span span, std::string_view text) {
      if (span.file == nullptr) return;
      marks.push_back(
          {.span = span, .line = span.file->positionOf(span.begin).line, .text = text, .isMain = span == main});
    };
    add(main, "");
    for (const Diagnostic::Label& label : labels) {
      if (label.span == main && !marks.empty() && marks.front().text.empty()) {
        marks.front().text = label.text;
      } else {
        add(label.span, label.text);
      }
    }
    return marks;
  }

  void place(std::string_view arrow, Span span) {
    const Position position = span.file->positionOf(span.begin);
    out_ += margin_;
    paint(kBlue, arrow);
    out_ += rt::printable(span.file->name());
    out_ += ':' + std::to_string(position.line) + ':' + std::to_string(position.column) + '\n';
    gutter("");
    out_ += '\n';
  }

  void lines(std::span<const Mark> marks) {
    std::uint32_t shownNumber = 0;
    std::string shownText;
    for (const Mark& mark : marks) {
      MarkedLine line = markLine(mark.span, mark.line);
      if (shownNumber != 0 && mark.line > shownNumber + 1) {
        paint(kBlue, "...");
        out_ += '\n';
      }
      if (mark.line != shownNumber || line.text != shownText) {
        gutter(std::to_string(mark.line));
        out_ += (line.text.empty() ? "" : " ") + line.text + '\n';
      }
      std::string underline(line.width, mark.isMain ? '^' : '-');
      if (!mark.text.empty()) underline += ' ' + rt::printable(mark.text);
      gutter("");
      out_.append(line.indent + 1, ' ');
      paint(mark.isMain ? kRed : kBlue, underline);
      out_ += '\n';
      shownNumber = mark.line;
      shownText = std::move(line.text);
    }
  }

  void gutter(const std::string& number) { paint(kBlue, margin_.substr(number.size()) + number + " |"); }

  void footnote(std::string_view kind, std::string_view text) {
    paint(kCyan, kind);
    out_ += ": " + rt::printable(text) + '\n';
  }

  void paint(std::string_view style, std::string_view text) {
    if (colour_) out_ += style;
    out_ += text;
    if (colour_) out_ += kPlain;
  }

  bool colour_;
  std::string margin_;
  std::string out_;
};

/// Each error once, by place. Files keep the order of their first errors.
std::vector<const Diagnostic*> inSourceOrder(const std::deque<Diagnostic>& all) {
  std::vector<const SourceFile*> files;
  const auto placeOf = [&](const Diagnostic* error) {
    return std::pair(std::ranges::find(files, error->span.file) - files.begin(), error->span.begin);
  };
  std::set<std::tuple<decltype(placeOf(nullptr)), std::uint32_t, std::string_view>> seen;
  std::vector<const Diagnostic*> result;
  for (const Diagnostic& error : all) {
    if (!std::ranges::contains(files, error.span.file)) files.push_back(error.span.file);
    if (seen.emplace(placeOf(&error), error.span.end, error.message).second) result.push_back(&error);
  }
  std::ranges::stable_sort(result, {}, placeOf);
  return result;
}

}  // namespace

std::string Diagnostics::render(bool colour) const {
  const std::vector<const Diagnostic*> errors = inSourceOrder(all_);
  const std::size_t shown = std::min(errors.size(), kMostErrorsShown);
  Renderer renderer(colour);
  for (const Diagnostic* error : std::span(errors).first(shown)) renderer.diagnostic(*error);
  if (const std::size_t hidden = errors.size() - shown; hidden > 0) {
    renderer.headline(std::to_string(hidden) + (hidden == 1 ? " more error is" : " more errors are") + " not shown");
  }
  return renderer.take();
}

std::string renderExcerpt(Span span) {
  Renderer renderer(false);
  renderer.excerpts(span, {});
  return renderer.take();
}

}  // namespace millrace
