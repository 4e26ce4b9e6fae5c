#include "compiler/repl/line_editor.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <cwchar>
#include <filesystem>
#include <iostream>
#include <ranges>
#include <utility>

#include "compiler/syntax/unfinished.h"
#include "runtime/abi/error.h"

namespace millrace::repl {

namespace {

namespace fs = std::filesystem;

constexpr int kEntriesRemembered = 2000;
constexpr std::string_view kIndent = "    ";

// Keys that are bound to libedit's own actions, so that ours can end in those.
constexpr const char* kAccept = "\x18\x01";
constexpr const char* kOlder = "\x18\x02";
constexpr const char* kNewer = "\x18\x05";

/// Empty if there is no place for it.
std::string historyPath() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  fs::path folder = state != nullptr ? state : "";
  if (!folder.is_absolute()) folder = fs::path(home != nullptr ? home : "") / ".local/state";
  if (!folder.is_absolute()) return "";
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  mkdir((folder / "millrace").c_str(), S_IRWXU);
  return folder / "millrace/history";
}

History* loadHistory(const std::string& path) {
  History* entries = history_init();
  HistEvent event{};
  history(entries, &event, H_SETSIZE, kEntriesRemembered);
  history(entries, &event, H_SETUNIQUE, 1);
  history(entries, &event, H_LOAD, path.c_str());
  return entries;
}

EditLine* openEditor(int descriptor) {
  // Scripts are UTF-8 whatever the locale is.
  if (std::setlocale(LC_CTYPE, "C.UTF-8") == nullptr) std::ignore = std::setlocale(LC_CTYPE, "");
  return el_init("mrc", fdopen(descriptor, "r"), stdout, stderr);
}

std::string_view lastLineOf(std::string_view text) { return text.substr(text.rfind('\n') + 1); }

}  // namespace

LineEditor& LineEditor::of(EditLine* editor) {
  void* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return *static_cast<LineEditor*>(self);
}

template <LineEditor::Action action>
void LineEditor::bind(const char* name, std::initializer_list<const char*> keys) {
  el_set(editor_, EL_ADDFN, name, name, +[](EditLine* editor, int /*key*/) { return (of(editor).*action)(); });
  for (const char* key : keys) el_set(editor_, EL_BIND, key, name, nullptr);
}

LineEditor::LineEditor(TypedInput& input, Complete complete)
    : input_(input),
      complete_(std::move(complete)),
      editor_(openEditor(input.descriptor())),
      historyPath_(historyPath()) {
  history_ = loadHistory(historyPath_);
  el_set(editor_, EL_CLIENTDATA, this);
  el_set(editor_, EL_EDITOR, "emacs");
  el_set(editor_, EL_SIGNAL, 1);
  el_set(editor_, EL_PROMPT, +[](EditLine* /*editor*/) { return "mrc> "; });
  el_set(editor_, EL_HIST, history, history_);
  el_set(
      editor_, EL_GETCFN, +[](EditLine* editor, wchar_t* character) { return of(editor).readCharacter(*character); });
  // While an entry is edited, Ctrl-C is a key like any other.
  el_set(editor_, EL_SETTY, "-d", "-intr", nullptr);
  for (const auto [key, action] : {std::pair{kAccept, "ed-newline"},
                                   {kOlder, "ed-prev-history"},
                                   {kNewer, "ed-next-history"},
                                   {"^R", "em-inc-search-prev"},
                                   {"^W", "ed-delete-prev-word"},
                                   {"\\e[3~", "ed-delete-next-char"}})
    el_set(editor_, EL_BIND, key, action, nullptr);
  bind<&LineEditor::enter>("enter", {"^J", "^M"});
  bind<&LineEditor::breakLine>("break-line", {"\\e^J", "\\e^M"});
  bind<&LineEditor::closeBrace>("close-brace", {"}"});
  bind<&LineEditor::abandon>("abandon", {"^C"});
  bind<&LineEditor::tab>("complete", {"^I"});
  bind<&LineEditor::up>("up", {"^P", "\\e[A", "\\eOA"});
  bind<&LineEditor::down>("down", {"^N", "\\e[B", "\\eOB"});
  bind<&LineEditor::home>("home", {"^A", "\\e[H", "\\eOH", "\\e[1~"});
  bind<&LineEditor::end>("end", {"^E", "\\e[F", "\\eOF", "\\e[4~"});
}

LineEditor::~LineEditor() {
  el_end(editor_);
  history_end(history_);
}

int LineEditor::readCharacter(wchar_t& character) {
  std::mbstate_t state{};
  while (const std::optional<char> byte = input_.nextByte()) {
    const auto size = static_cast<std::ptrdiff_t>(std::mbrtowc(&character, &*byte, 1, &state));
    if (size >= 0) return 1;
    if (size == -1) state = {};
  }
  return 0;
}

std::optional<std::string> LineEditor::nextEntry() {
  el_resize(editor_);
  int size = 0;
  const char* typed = el_gets(editor_, &size);
  if (typed == nullptr) return std::nullopt;
  std::string entry = std::exchange(isAbandoned_, false) ? "" : typed;
  entry.erase(entry.find_last_not_of(" \n") + 1);
  if (!entry.empty()) remember(entry);
  return entry;
}

// The file is read again, so that two prompts at once both add to it.
void LineEditor::remember(const std::string& entry) {
  HistEvent event{};
  history(history_, &event, H_ENTER, entry.c_str());
  if (historyPath_.empty()) return;
  History* saved = loadHistory(historyPath_);
  history(saved, &event, H_ENTER, rt::withoutPasswords(entry).c_str());
  history(saved, &event, H_SAVE, historyPath_.c_str());
  history_end(saved);
}

std::string LineEditor::text() const {
  const LineInfo& line = *el_line(editor_);
  return {line.buffer, line.lastchar};
}

std::string LineEditor::beforeCursor() const {
  const LineInfo& line = *el_line(editor_);
  return {line.buffer, line.cursor};
}

unsigned char LineEditor::press(const char* keys) {
  el_push(editor_, keys);
  return CC_NORM;
}

unsigned char LineEditor::enter() { return input_.continues(text()) ? breakLine() : press(kAccept); }

unsigned char LineEditor::breakLine() {
  const Ending ending = endingOf(beforeCursor());
  const bool bringsItsOwnIndent = input_.isWaiting() || ending.stringStart != std::string_view::npos;
  el_insertstr(editor_,
               ("\n" + std::string(bringsItsOwnIndent ? 0 : kIndent.size() * ending.closers.size(), ' ')).c_str());
  return CC_REFRESH;
}

unsigned char LineEditor::closeBrace() {
  const std::string before = beforeCursor();
  const Ending ending = endingOf(before);
  if (ending.stringStart == std::string_view::npos && !ending.closers.empty() &&
      lastLineOf(before) == std::string(kIndent.size() * ending.closers.size(), ' '))
    el_deletestr(editor_, kIndent.size());
  el_insertstr(editor_, "}");
  return CC_REFRESH;
}

unsigned char LineEditor::abandon() {
  isAbandoned_ = true;
  return press(kAccept);
}

unsigned char LineEditor::tab() {
  const std::string before = beforeCursor();
  if (input_.isWaiting() || lastLineOf(before).find_first_not_of(" \t") == std::string_view::npos) {
    el_insertstr(editor_, input_.isWaiting() ? "\t" : std::string(kIndent).c_str());
    return CC_REFRESH;
  }
  const auto [start, choices] = complete_(text(), before.size());
  if (choices.empty()) return CC_REFRESH_BEEP;
  std::string common = choices.front().text;
  for (const assist::Choice& choice : choices)
    common.erase(std::ranges::mismatch(common, choice.text).in1, common.end());
  const auto isInCharacter = [](char byte) { return (byte & 0xC0) == 0x80; };
  while (isInCharacter(choices.front().text[common.size()])) common.pop_back();
  const std::string_view typed = std::string_view(before).substr(start);
  if (common.size() <= typed.size()) {
    list(choices);
    return CC_REDISPLAY;
  }
  el_deletestr(editor_, static_cast<int>(typed.size() - std::ranges::count_if(typed, isInCharacter)));
  el_insertstr(editor_, common.c_str());
  return CC_REFRESH;
}

void LineEditor::list(const std::vector<assist::Choice>& choices) {
  constexpr std::size_t kMost = 100;
  int width = 0;
  el_get(editor_, EL_GETTC, "co", &width);
  const std::string all = text();
  std::string lines(std::ranges::count(all.substr(beforeCursor().size()), '\n') + 1, '\n');
  for (const assist::Choice& choice : choices | std::views::take(kMost)) {
    if (std::cmp_greater(lastLineOf(lines).size() + choice.text.size() + 2, width)) lines += '\n';
    lines += choice.text + "  ";
  }
  // libedit goes back up by as many lines as the cursor was down, to draw the entry again.
  std::cout << lines << (choices.size() > kMost ? "…" : "") << std::string(std::ranges::count(all, '\n') + 1, '\n')
            << std::flush;
}

std::pair<std::wstring_view, std::wstring_view> LineEditor::aroundCursor() const {
  const LineInfoW& line = *el_wline(editor_);
  return {{line.buffer, line.cursor}, {line.cursor, line.lastchar}};
}

unsigned char LineEditor::moveTo(std::size_t character) {
  el_cursor(editor_, static_cast<int>(character) - static_cast<int>(aroundCursor().first.size()));
  return CC_CURSOR;
}

unsigned char LineEditor::home() { return moveTo(aroundCursor().first.rfind(L'\n') + 1); }

unsigned char LineEditor::end() {
  const auto [before, after] = aroundCursor();
  return moveTo(before.size() + std::min(after.find(L'\n'), after.size()));
}

unsigned char LineEditor::up() {
  const std::wstring_view before = aroundCursor().first;
  const std::size_t newline = before.rfind(L'\n');
  if (newline == std::wstring_view::npos) return press(kOlder);
  const std::size_t column = before.size() - newline - 1;
  return moveTo(std::min(before.substr(0, newline).rfind(L'\n') + 1 + column, newline));
}

unsigned char LineEditor::down() {
  const auto [before, after] = aroundCursor();
  const std::size_t newline = after.find(L'\n');
  if (newline == std::wstring_view::npos) return press(kNewer);
  const std::size_t column = before.size() - (before.rfind(L'\n') + 1);
  return moveTo(before.size() + std::min({newline + 1 + column, after.find(L'\n', newline + 1), after.size()}));
}

}  // namespace millrace::repl
