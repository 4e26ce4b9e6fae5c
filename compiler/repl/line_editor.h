#pragma once

#include <histedit.h>

#include <functional>
#include <optional>
#include <string>

#include "compiler/assist/completion.h"
#include "compiler/repl/typed_input.h"

namespace millrace::repl {

/// Edits an entry of any number of lines on the terminal, with history and completion.
class LineEditor {
 public:
  using Complete = std::function<assist::Completion(const std::string& text, std::size_t cursor)>;

  LineEditor(TypedInput& input, Complete complete);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor();

  /// Empty if it was abandoned, and nothing at the end of the input.
  [[nodiscard]] std::optional<std::string> nextEntry();

 private:
  /// Gives one of libedit's CC_ codes.
  using Action = unsigned char (LineEditor::*)();

  static LineEditor& of(EditLine* editor);
  template <Action action>
  void bind(const char* name, std::initializer_list<const char*> keys);
  int readCharacter(wchar_t& character);
  void remember(const std::string& entry);

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string beforeCursor() const;
  [[nodiscard]] std::pair<std::wstring_view, std::wstring_view> aroundCursor() const;
  /// Has libedit act as if these keys came next.
  unsigned char press(const char* keys);
  unsigned char enter();
  unsigned char breakLine();
  unsigned char closeBrace();
  unsigned char abandon();
  unsigned char tab();
  unsigned char moveTo(std::size_t character);
  unsigned char home();
  unsigned char end();
  unsigned char up();
  unsigned char down();
  void list(const std::vector<assist::Choice>& choices);

  TypedInput& input_;
  Complete complete_;
  EditLine* editor_;
  History* history_;
  std::string historyPath_;
  bool isAbandoned_ = false;
};

}  // namespace millrace::repl
