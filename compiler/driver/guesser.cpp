#include "compiler/driver/guesser.h"

#include <algorithm>
#include <ranges>

#include "compiler/driver/writes.h"
#include "compiler/tree/inspect.h"
#include "compiler/tree/make.h"
#include "compiler/tree/shapes.h"
#include "runtime/abi/error.h"

namespace millrace {

using namespace tree;

namespace {

constexpr const char* kDeclareThem = "give `read` its columns, as in `columns=(name: string, age: int?)`";

bool hasWord(std::string_view text, std::string_view word) {
  const auto isInName = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if (!isInName(at - 1) && !isInName(at + word.size())) return true;
  }
  return false;
}

/// Types are interned, so they cannot say where they came from. An error is taken to involve a column if its message
/// names the column's type, and either that or the `code` at fault names the column.
std::vector<const rt::ColumnGuess*> columnsInvolved(const rt::Guess& guess, std::string_view message,
                                                    std::string_view code) {
  std::vector<const rt::ColumnGuess*> columns;
  for (const rt::ColumnGuess& column : guess.row.fields()) {
    const bool isNamed = hasWord(code, column.name()) || message.contains("`" + column.name() + "`");
    if (isNamed && hasWord(message, rt::spellPresent(column.shape()))) columns.push_back(&column);
  }
  return columns;
}

void addNote(Diagnostic& error, std::string note) {
  if (!std::ranges::contains(error.labels, note, &Diagnostic::Label::text)) error.label({}, std::move(note));
}

std::string noteOn(const rt::ColumnGuess& column, const rt::Guess& guess) {
  const std::string start = "`" + column.name() + "` was guessed to be `" + rt::spell(column.shape()) + "`, since ";
  if (column.types().hasSeenValue()) return start + column.reason();
  if (guess.fault.empty())
    return start + (guess.isFinal ? "it is empty in every row" : "it is empty in the first rows");
  return start + "it has no value before this: " + guess.fault.substr(0, guess.fault.find('\n'));
}

}  // namespace

Guesser::Columns Guesser::find(const check::ReadArguments& read) {
  try {
    return findOrThrow(read);
  } catch (const rt::JobError& error) {
    diagnostics_.errorWithHelp(read.span, error.what())
        .label(read.span, "this has no `columns=`, so its input is read while compiling");
    ++dataErrorCount_;
    return {.row = types::error()};
  }
}

Guesser::Columns Guesser::findOrThrow(const check::ReadArguments& read) {
  const Node* source = read.options.at("source");
  const Node* lone = source->is<MakeContainer>() && source->operands.size() == 1 ? source->operands[0] : nullptr;
  const auto isSameExpression = [&](const plan::Sink& write) {
    return lone != nullptr && constants_.areEqual(write.options.at("path"), lone);
  };
  const auto values = constants_.evaluate(read.options);
  const auto isSameFile = [&](const plan::Sink& write) {
    return isFoundBy(write, values->list("source"), constants_).value_or(false);
  };
  if (const plan::Sink* write = values ? findWrite(isSameFile) : findWrite(isSameExpression)) {
    return columnsWritten(*write, read.span);
  }
  if (values) {
    const std::size_t guess = samples_.sample(*values);
    return {.row = types::typeOf(samples_.row(guess)), .guess = guess};
  }
  const Constants::Obstacle& obstacle = values.error();
  Diagnostic& error =
      diagnostics_.error(read.span, "the columns cannot be guessed, since what this reads is not known yet")
          .label(obstacle.span, obstacle.reason);
  if (obstacle.missingParam.empty()) {
    error.hint(kDeclareThem).hint("or make its arguments follow from parameters and constants");
  } else {
    error.hint("locate sample data with `--" + obstacle.missingParam + " VALUE`, or " + kDeclareThem);
  }
  return {.row = types::error()};
}

const plan::Sink* Guesser::findWrite(const std::function<bool(const plan::Sink&)>& matches) const {
  for (const plan::Sink& sink : std::views::reverse(plan_.sinks)) {
    if (sink.options.contains("path") && matches(sink)) return &sink;
  }
  return nullptr;
}

bool Guesser::mayBeRewritten(std::size_t guess) {
  return findWrite([&](const plan::Sink& write) {
           try {
             return write.loopDepth != 0 && isFoundBy(write, samples_.patterns(guess), constants_).value_or(true);
           } catch (const rt::JobError&) {
             // If that write runs, it stops the job.
             return false;
           }
         }) != nullptr;
}

Guesser::Columns Guesser::columnsWritten(const plan::Sink& write, Span read) {
  const Type row = write.written;
  if (types::hasOpenColumns(row)) {
    diagnostics_.error(read, "the columns of this file are not known until it has been written")
        .label(write.span, "some are found in the data")
        .hint(std::string(kDeclareThem) + ", or fix them with `keys=`");
    return {.row = types::error()};
  }
  return {.row = types::typeOf(types::shapeOf(row))};
}

Node* Guesser::declare(const plan::Table& table, std::size_t guess) {
  guesses_[table.id] = guess;
  const Make make(program_, table.span);
  return make.primitive("rt_declare_guess", types::unit(),
                        {make.integer(table.id), make.string(rt::pack(samples_.row(guess))),
                         make.boolean(samples_.guess(guess).isFinal)});
}

std::string Guesser::textBehind(Span span) {
  std::string text(span.text());
  std::vector<const Variable*> variables;
  const auto add = [&](const Node& node) {
    const auto* read = node.as<Read>();
    if (read != nullptr && !std::ranges::contains(variables, read->variable)) variables.push_back(read->variable);
  };
  for (const Node& node : program_.nodes) {
    if (node.span.file == span.file && node.span.begin >= span.begin && node.span.end <= span.end) add(node);
  }
  for (std::size_t next = 0; next < variables.size();) {
    Node* definition = constants_.definitionOf(variables[next++]);
    if (definition == nullptr || definition->span.file == nullptr) continue;
    text.append(" ").append(definition->span.text());
    walk(definition, add);
  }
  return text;
}

bool Guesser::explain(Diagnostic& error, std::string_view code, std::set<std::size_t>& doubtful) {
  bool isExplained = false;
  for (const std::size_t number : std::views::values(guesses_)) {
    const rt::Guess& guess = samples_.guess(number);
    for (const rt::ColumnGuess* column : columnsInvolved(guess, error.message, code)) {
      addNote(error, noteOn(*column, guess));
      isExplained = true;
      if (!column->types().isText() && !guess.isFinal) doubtful.insert(number);
    }
  }
  return isExplained;
}

std::set<std::size_t> Guesser::explainErrors() {
  constexpr std::size_t kMostErrors = 100;
  std::set<std::size_t> doubtful;
  // A name may be missing only because its first record comes late.
  for (const std::size_t number : std::views::values(guesses_)) {
    const rt::Guess& guess = samples_.guess(number);
    if (!diagnostics_.empty() && guess.isOpenEnded && !guess.isFinal) doubtful.insert(number);
  }
  for (Diagnostic& error : std::views::take(diagnostics_.all(), kMostErrors)) {
    // One that lists a row's fields is of a missing name.
    if (error.span.file == nullptr || error.message.starts_with("no field")) continue;
    const std::string_view line = error.span.file->line(error.span.file->positionOf(error.span.begin).line);
    if (explain(error, textBehind(error.span), doubtful) || explain(error, line, doubtful)) {
      error.hint("`read` takes `columns=` for other types, and `null=` for values that stand for null");
    }
  }
  return doubtful;
}

}  // namespace millrace
