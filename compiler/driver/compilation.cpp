#include "compiler/driver/compilation.h"

#include <algorithm>
#include <set>

#include "compiler/backend/backend.h"
#include "compiler/codegen/generate.h"
#include "compiler/codegen/param_kind.h"
#include "compiler/driver/guesser.h"
#include "compiler/driver/hold_output.h"
#include "compiler/driver/modules.h"
#include "compiler/driver/narrow_formats.h"
#include "compiler/optimize/optimize.h"
#include "compiler/plan/explain.h"
#include "runtime/abi/job_options.h"
#include "runtime/exec/foreign.h"
#include "runtime/exec/run_job.h"

namespace millrace {
namespace {

constexpr int kFailedJob = 1;
constexpr int kWrongInput = 2;

/// Guesses need the command line, and that can be read only once the checker has found all the parameters. So in its
/// first pass, a `read` without columns fails, with an error that has no place.
class NoColumnsYet final : public check::ColumnFinder {
 public:
  explicit NoColumnsYet(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  Columns find(const check::ReadArguments& /*read*/) override {
    diagnostics_.error({}, "");
    return {.row = types::error()};
  }
  tree::Node* declare(const plan::Table& /*table*/, std::size_t /*guess*/) override { std::unreachable(); }

  /// Removes those errors. False if there were none.
  bool withdraw() {
    return std::erase_if(diagnostics_.all(), [](const Diagnostic& error) { return error.message.empty(); }) != 0;
  }

 private:
  Diagnostics& diagnostics_;
};

bool canBeOptions(const std::vector<tree::Param>& params) {
  std::set<std::string_view> names;
  return std::ranges::all_of(
      params, [&](const tree::Param& each) { return !rt::isJobOption(each.name) && names.insert(each.name).second; });
}

std::expected<rt::JobOptions, int> parseArguments(const std::vector<tree::Param>& params,
                                                  const JobArguments& arguments) {
  std::vector<rt::Param> described;
  for (const tree::Param& param : params) {
    const char* otherwise = arguments.requiresParams ? nullptr : "";
    described.push_back({.name = param.name.c_str(),
                         .help = param.help.c_str(),
                         .defaultText = param.defaultText ? param.defaultText->c_str() : otherwise,
                         .kind = codegen::paramKindOf(param.type),
                         .scale = param.type->scale});
  }
  std::vector<const char*> argv;
  for (const std::string& word : arguments.words) argv.push_back(word.c_str());
  const rt::Program program{.scriptName = "", .params = described.data(), .paramCount = std::ssize(described)};
  return rt::parseCommandLine(program, static_cast<int>(argv.size()), argv.data());
}

/// An `extern fn` that returns nothing does something, which could not be taken back.
bool hasForeignEffects(const tree::Program& program) {
  return std::ranges::any_of(
      program.nodes, [](const tree::Node& node) { return node.is<tree::Foreign>() && node.type->is(Kind::Unit); });
}

/// Whoever could run an executable could read them.
void refusePasswords(const tree::Program& program) {
  for (const tree::Node& node : program.nodes) {
    const auto* text =
        node.is<tree::Constant>() ? std::get_if<std::string>(&node.as<tree::Constant>()->value) : nullptr;
    if (text == nullptr || rt::withoutPasswords(*text) == *text) continue;
    throw std::runtime_error(
        "an executable cannot hold a password\n" + renderExcerpt(node.span) +
        "help: leave it out and set MILLRACE_MONGODB_PASSWORD, or give the address as a parameter");
  }
}

/// What one pass of the checker and the optimiser makes.
struct Pass {
  tree::Program program;
  plan::Plan plan;
  plan::Schedule schedule;
  std::map<std::int64_t, std::size_t> guesses;
  /// The tables whose guesses may make the job start over.
  std::set<std::int64_t> doubtful;
};

}  // namespace

struct Compilation::State {
  State(std::string name, std::string text, const std::filesystem::path& scriptDir)
      : modules(std::move(name), std::move(text), scriptDir, diagnostics) {}

  void compile(const JobArguments& arguments) {
    NoColumnsYet finder(diagnostics);
    check(finder);
    const bool guesses = finder.withdraw();
    if (guesses ? !canBeOptions(pass->program.params) : !diagnostics.empty()) return;
    auto parsed = parseArguments(pass->program.params, arguments);
    if (!parsed) {
      diagnostics.all().clear();
      status = parsed.error();
      return;
    }
    options = std::move(*parsed);
    isToRun = arguments.requiresParams;
    samples = std::make_unique<Samples>(options);
    guesses ? compileWithGuesses() : optimize();
  }

  void compileWithGuesses() {
    diagnostics.all().clear();
    pass = std::make_unique<Pass>();
    Guesser guesser(pass->program, pass->plan, diagnostics, options, *samples);
    check(guesser);
    std::set<std::size_t> toSurvey = guesser.explainErrors();
    const bool canStartOver = !hasForeignEffects(pass->program);
    for (const auto& [table, guess] : guesser.guesses()) {
      if (!canStartOver && !samples->guess(guess).isFinal) toSurvey.insert(guess);
    }
    if (!toSurvey.empty()) {
      for (const std::size_t guess : toSurvey) samples->survey(guess);
      compileWithGuesses();
      return;
    }
    if (!diagnostics.empty() && diagnostics.size() == guesser.dataErrorCount()) status = kFailedJob;
    pass->guesses = guesser.guesses();
    if (!diagnostics.empty()) return;
    for (const auto& [table, guess] : pass->guesses) {
      if (canStartOver && (!samples->guess(guess).isFinal || guesser.mayBeRewritten(guess)))
        pass->doubtful.insert(table);
    }

    optimize();
  }

  void check(check::ColumnFinder& finder) {
    check::checkScript(modules.all(), library, finder, pass->program, pass->plan, diagnostics);
  }

  void optimize() {
    Constants constants(pass->program, options, /*knowsParams=*/isToRun);
    narrowFormats(pass->plan, constants);
    pass->schedule = optimize::optimize(pass->program, pass->plan, diagnostics);
    if (diagnostics.empty()) holdOutput(pass->program, pass->schedule, pass->doubtful);
  }

  Diagnostics diagnostics;
  check::Library library{diagnostics};
  Modules modules;
  rt::JobOptions options;
  bool isToRun = false;
  std::unique_ptr<Samples> samples;
  std::unique_ptr<Pass> pass = std::make_unique<Pass>();
  /// Set if it is not ok for another reason than a wrong script.
  std::optional<int> status;
};

Compilation::Compilation(std::string name, std::string text, const std::filesystem::path& scriptDir,
                         const JobArguments& arguments)
    : state_(std::make_unique<State>(std::move(name), std::move(text), scriptDir)) {
  if (ok()) state_->compile(arguments);
}

Compilation::~Compilation() = default;

bool Compilation::ok() const { return state_->diagnostics.empty() && !state_->status; }

const Diagnostics& Compilation::diagnostics() const { return state_->diagnostics; }

int Compilation::exitStatus() const { return state_->status.value_or(kWrongInput); }

std::string Compilation::explain() const { return plan::explain(state_->pass->plan, state_->pass->schedule); }

codegen::Unit Compilation::generate() const { return codegen::generate(state_->pass->program, state_->pass->schedule); }

void Compilation::build(const std::filesystem::path& executable, const std::set<rt::Plugin>& leftOut) const {
  refusePasswords(state_->pass->program);
  std::vector<backend::ForeignLibrary> libraries;
  for (const std::string& given : state_->options.libraries) libraries.push_back({.path = rt::libraryPathFor(given)});
  for (const std::string& path : state_->pass->program.libraryFiles)
    libraries.push_back({.path = path, .isDeclared = true});
  // Finds a `--library` that cannot be loaded, now rather than in each run.
  const rt::Libraries loadable(state_->options.libraries);
  std::set<rt::Plugin> plugins = pluginsOf(state_->pass->plan);
  for (const rt::Plugin plugin : leftOut) plugins.erase(plugin);
  backend::buildExecutable(generate(), executable, libraries, plugins);
}

int Compilation::run() {
  while (ok()) {
    auto outcome = rt::runJob(backend::loadProgram(generate()), state_->options, state_->samples->pipes());
    if (outcome) return *outcome;
    state_->samples->guess(state_->pass->guesses.at(outcome.error().table)).widen(outcome.error().guess);
    state_->compileWithGuesses();
  }
  return exitStatus();
}

}  // namespace millrace
