#include "compiler/driver/compilation.h"

#include "compiler/check/check.h"
#include "compiler/codegen/generate.h"
#include "compiler/optimize/optimize.h"
#include "compiler/plan/explain.h"
#include "compiler/syntax/parse.h"

namespace millrace {

struct Compilation::State {
  State(std::string name, std::string text) : file(std::move(name), std::move(text)) {}

  SourceFile file;
  Diagnostics diagnostics;
  check::Library library{diagnostics};
  ast::Script script;
  tree::Program program;
  plan::Plan plan;
  plan::Schedule schedule;
};

Compilation::Compilation(std::string name, std::string text, const std::filesystem::path& scriptDir)
    : state_(std::make_unique<State>(std::move(name), std::move(text))) {
  auto& [file, diagnostics, library, script, program, plan, schedule] = *state_;
  const Span whole{.file = &file, .begin = 0, .end = static_cast<std::uint32_t>(file.text().size())};
  script = parse(whole, diagnostics);
  if (ok()) check::checkScript(script, whole, scriptDir, library, program, plan, diagnostics);
  if (ok()) schedule = optimize::optimize(program, plan, diagnostics);
}

Compilation::~Compilation() = default;

bool Compilation::ok() const { return state_->diagnostics.empty(); }

const Diagnostics& Compilation::diagnostics() const { return state_->diagnostics; }

std::string Compilation::explain() const { return plan::explain(state_->plan, state_->schedule); }

codegen::Unit Compilation::generate() const { return codegen::generate(state_->program, state_->schedule); }

}  // namespace millrace
