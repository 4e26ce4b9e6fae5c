// A script on its way from text to LLVM IR, and through the formatter. It is never run, and no path or address in it is
// looked at: imports are not loaded, and every `read` finds the same columns.

#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include "compiler/check/check.h"
#include "compiler/codegen/generate.h"
#include "compiler/optimize/optimize.h"
#include "compiler/plan/explain.h"
#include "compiler/syntax/format.h"
#include "compiler/syntax/parse.h"
#include "compiler/tree/make.h"
#include "compiler/tree/shapes.h"
#include "runtime/memory/large_stack.h"
#include "tests/fuzz/support.h"

namespace millrace::fuzz {
namespace {

class FixedColumns final : public check::ColumnFinder {
 public:
  explicit FixedColumns(tree::Program& program) : program_(program) {}

  Columns find(const check::ReadArguments& /*read*/) override {
    using enum rt::Shape::Kind;
    const rt::Shape row{.kind = Record,
                        .parts = {{.isOptional = true, .name = "k"},
                                  {.isOptional = true, .name = "name"},
                                  {.kind = Int, .isOptional = true, .name = "id"},
                                  {.kind = Int, .isOptional = true, .name = "n"},
                                  {.kind = Float, .isOptional = true, .name = "x"},
                                  {.kind = Date, .isOptional = true, .name = "day"}}};
    return {.row = types::typeOf(row), .guess = 0};
  }
  tree::Node* declare(const plan::Table& table, std::size_t /*guess*/) override {
    return tree::Make(program_, table.span).nothing();
  }

 private:
  tree::Program& program_;
};

/// The checker looks for that file.
bool namesLibrary(const ast::Function& function) {
  return std::ranges::any_of(function.annotations, [](const auto& each) { return each.name.text == "library"; });
}

void format(const SourceFile& file) {
  Diagnostics diagnostics;
  // It throws if it has changed a token.
  const SourceFile once("job.mr", formatScript(file, diagnostics).value());
  requireEqual(once.text(), formatScript(once, diagnostics).value(), "formatting twice is formatting once");
}

void compile(const std::deque<check::Module>& modules, Diagnostics& diagnostics) {
  // Shared, as at the prompt, since parsing it would take most of the time.
  static Diagnostics libraryErrors;
  static check::Library library(libraryErrors);
  tree::Program program;
  plan::Plan plan;
  FixedColumns columns(program);
  check::checkScript(modules, {}, library, columns, program, plan, diagnostics);
  if (diagnostics.empty()) {
    const plan::Schedule schedule = optimize::optimize(program, plan, diagnostics);
    if (!diagnostics.empty()) return;
    std::ignore = plan::explain(plan, schedule);
    const codegen::Unit unit = codegen::generate(program, schedule, {.isQuick = true});
    require(!llvm::verifyModule(*unit.module, &llvm::errs()), "the generated code is well formed");
  }
}

}  // namespace

void tryInput(std::string_view input) {
  rt::runOnLargeStack([&] {
    const SourceFile file("job.mr", std::string(input));
    Diagnostics diagnostics;
    std::deque<check::Module> modules;
    modules.push_back({.span = file.whole(), .script = parse(file.whole(), diagnostics), .folder = "."});
    if (diagnostics.empty()) {
      format(file);
      if (std::ranges::none_of(modules.back().script.functions, namesLibrary)) compile(modules, diagnostics);
    }
    require(isUtf8(diagnostics.render(false)), "a message is UTF-8");
  });
}

}  // namespace millrace::fuzz
