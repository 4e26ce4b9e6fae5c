#include "compiler/driver/compilation.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "compiler/backend/backend.h"
#include "compiler/codegen/generate.h"
#include "compiler/codegen/param_kind.h"
#include "compiler/diagnostics/terminal.h"
#include "compiler/driver/cluster_limits.h"
#include "compiler/driver/effort.h"
#include "compiler/driver/glancer.h"
#include "compiler/driver/guesser.h"
#include "compiler/driver/hold_output.h"
#include "compiler/driver/identity.h"
#include "compiler/driver/modules.h"
#include "compiler/driver/narrow_formats.h"
#include "compiler/driver/session.h"
#include "compiler/optimize/optimize.h"
#include "compiler/plan/explain.h"
#include "compiler/plan/extract.h"
#include "compiler/tree/inspect.h"
#include "runtime/abi/exit_status.h"
#include "runtime/abi/job_options.h"
#include "runtime/exec/foreign.h"
#include "runtime/exec/run_job.h"

namespace millrace {
namespace {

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

bool canBeOptions(const std::vector<tree::Param>& params, bool isSubmitted) {
  std::set<std::string_view> names;
  return std::ranges::all_of(params, [&](const tree::Param& each) {
    return rt::ownerOfOption(each.name, isSubmitted).empty() && names.insert(each.name).second;
  });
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

const tree::Node* findPassword(const tree::Program& program) {
  const auto found = std::ranges::find_if(program.nodes, [](const tree::Node& node) {
    const auto* text = tree::constantIn<std::string>(&node);
    return text != nullptr && rt::withoutPasswords(*text) != *text;
  });
  return found == program.nodes.end() ? nullptr : &*found;
}

/// What one pass of the checker and the optimiser makes.
struct Pass {
  tree::Program program;
  plan::Plan plan;
  plan::Schedule schedule;
  std::map<std::int64_t, std::size_t> guesses;
  /// The tables whose guesses may make the job start over.
  std::set<std::int64_t> doubtful;
  check::Declared declared;
  check::Mentions mentions;
  codegen::Style style;
  Effort effort = Effort::Full;
};

}  // namespace

struct Compilation::State {
  State(std::string name, std::string text, const std::filesystem::path& scriptDir, const Purpose& wanted)
      : purpose(wanted),
        session(wanted.session),
        modules(std::make_shared<Modules>(std::move(name), std::move(text), scriptDir, diagnostics)) {
    if (session == nullptr) ownLibrary.emplace(diagnostics);
  }

  /// The checker fills these. For an entry they are the session's, and a part of them is copied into the pass.
  [[nodiscard]] tree::Program& program() const { return session != nullptr ? session->program : pass->program; }
  [[nodiscard]] plan::Plan& plan() const { return session != nullptr ? session->plan : pass->plan; }

  void startPass() {
    diagnostics.all().clear();
    pass = std::make_unique<Pass>();
    if (session != nullptr) session->rollBack();
    if (test != nullptr) program().params = params;
  }

  void glance() {
    startPass();
    if (session != nullptr) options.params = session->params;
    Glancer glancer(program(), options);
    check(glancer);
    // Only the optimiser finds a wrong combiner.
    if (session == nullptr && diagnostics.empty() && glancer.knowsAll())
      pass->schedule = optimize::optimize(program(), plan(), diagnostics);
  }

  void compile(const JobArguments& arguments) {
    startPass();
    NoColumnsYet finder(diagnostics);
    check(finder);
    const bool guesses = finder.withdraw();
    params = std::views::drop(program().params, session == nullptr ? 0 : session->params.size()) |
             std::ranges::to<std::vector>();
    if (guesses && !purpose.test ? !canBeOptions(params, purpose.isSubmitted) : !diagnostics.empty()) return;
    auto parsed = parseArguments(params, arguments);
    if (!parsed) {
      diagnostics.all().clear();
      status = parsed.error();
      return;
    }
    options = std::move(*parsed);
    if (purpose.onOptions) purpose.onOptions(options);
    if (session != nullptr) options.params.insert_range(options.params.begin(), session->params);
    if (purpose.test) test = &modules->all().back().script.tests.at(*purpose.test);
    isToRun = arguments.requiresParams || test != nullptr;
    samples = std::make_unique<Samples>(options, purpose.isSubmitted);
    guesses || test != nullptr ? compileWithGuesses() : optimize();
  }

  void compileWithGuesses() {
    startPass();
    Guesser guesser(program(), plan(), diagnostics, options, *samples);
    check(guesser);
    std::set<std::size_t> toSurvey = guesser.explainErrors();
    const bool canStartOver = std::ranges::none_of(program().nodes, tree::isForeignAction);
    for (const auto& [table, guess] : guesser.guesses()) {
      if (!canStartOver && !samples->guess(guess).isFinal) toSurvey.insert(guess);
    }
    std::erase_if(toSurvey, [&](std::size_t guess) { return !samples->canSurvey(guess); });
    if (!toSurvey.empty()) {
      for (const std::size_t guess : toSurvey) samples->survey(guess);
      compileWithGuesses();
      return;
    }
    if (!diagnostics.empty() && diagnostics.size() == guesser.dataErrorCount()) status = rt::kFailedJob;
    pass->guesses = guesser.guesses();
    if (!diagnostics.empty()) return;
    for (const auto& [table, guess] : pass->guesses) {
      if (canStartOver && (!samples->guess(guess).isFinal || guesser.mayBeRewritten(guess)))
        pass->doubtful.insert(table);
    }

    optimize();
  }

  void check(check::ColumnFinder& finder) {
    const check::Setting setting{.earlier = session != nullptr ? &session->declared : nullptr,
                                 .echoes = purpose.echoes,
                                 .isSubmitted = purpose.isSubmitted,
                                 .test = test,
                                 .mentions = purpose.isForEditor || session != nullptr ? &pass->mentions : nullptr};
    pass->declared = check::checkScript(modules->all(), setting, session != nullptr ? session->library : *ownLibrary,
                                        finder, program(), plan(), diagnostics);
  }

  void optimize() {
    Constants constants(program(), options, /*knowsParams=*/isToRun);
    narrowFormats(plan(), constants, session != nullptr ? session->firstNewId() : 0);
    codegen::Style& style = pass->style = {.hasLines = purpose.isDebugged,
                                           .describesKeys = options.wantsStatistics(),
                                           .isPortable = purpose.isSubmitted,
                                           .isEntry = session != nullptr};
    if (session != nullptr) style.slots = session->slotsFor(plan::extract(program(), pass->program, pass->plan));
    if (isToRun && !purpose.isDebugged)
      pass->effort = effortFor(pass->program, pass->plan, constants, session != nullptr ? session->heldBytes() : 0);
    pass->schedule = optimize::optimize(pass->program, pass->plan, diagnostics);
    if (diagnostics.empty() && purpose.isSubmitted)
      refuseForCluster(pass->plan, pass->schedule, constants, diagnostics);
    if (diagnostics.empty()) holdOutput(pass->program, pass->schedule, pass->doubtful);
  }

  [[nodiscard]] codegen::Unit generate(const codegen::Style& style) const {
    return codegen::generate(pass->program, pass->schedule, style);
  }

  /// Empty if the code is not to be cached.
  [[nodiscard]] std::string identityWith(const codegen::Style& style) const {
    const bool isCached = session == nullptr && findPassword(pass->program) == nullptr;
    return isCached ? identityOf(modules->all(), pass->program, pass->plan, style) : "";
  }

  [[nodiscard]] bool hasRunBefore() const {
    return std::ranges::any_of(std::array{false, true}, [&](bool isQuick) {
      codegen::Style style = pass->style;
      style.isQuick = isQuick;
      return backend::isCached(identityWith(style));
    });
  }

  [[nodiscard]] const rt::Program& load() const {
    codegen::Style style = pass->style;
    style.isQuick = pass->effort == Effort::QuickAtFirst ? !hasRunBefore() : pass->effort == Effort::Quick;
    if (purpose.isDebugged) return backend::loadForDebugging(identityWith(style), generate(style));
    return backend::loadProgram(identityWith(style), [&] { return generate(style); });
  }

  Purpose purpose;
  Session* session;
  const ast::Test* test = nullptr;
  Diagnostics diagnostics;
  std::optional<check::Library> ownLibrary;
  std::shared_ptr<const Modules> modules;
  /// Those of this script alone.
  std::vector<tree::Param> params;
  rt::JobOptions options;
  bool isToRun = false;
  std::unique_ptr<Samples> samples;
  std::unique_ptr<Pass> pass = std::make_unique<Pass>();
  /// Set if it is not ok for another reason than a wrong script.
  std::optional<int> status;
};

Compilation::Compilation(std::string name, std::string text, const std::filesystem::path& scriptDir,
                         const JobArguments& arguments, const Purpose& purpose)
    : state_(std::make_unique<State>(std::move(name), std::move(text), scriptDir, purpose)) {
  if (ok()) purpose.isForEditor ? state_->glance() : state_->compile(arguments);
}

Compilation::~Compilation() = default;

const std::deque<check::Module>& Compilation::modules() const { return state_->modules->all(); }

const check::Mentions& Compilation::mentions() const { return state_->pass->mentions; }

bool Compilation::ok() const { return state_->diagnostics.empty() && !state_->status; }

const Diagnostics& Compilation::diagnostics() const { return state_->diagnostics; }

int Compilation::exitStatus() const { return state_->status.value_or(rt::kWrongInput); }

int Compilation::orReport(const std::function<int(Compilation&)>& use) {
  const int status = ok() ? use(*this) : 0;
  if (ok()) return status;
  reportErrors(diagnostics());
  return exitStatus();
}

std::string Compilation::explain() const { return plan::explain(state_->pass->plan, state_->pass->schedule); }

codegen::Unit Compilation::generate() const { return state_->generate({}); }

void Compilation::build(const std::filesystem::path& executable, const std::set<rt::Plugin>& leftOut) const {
  // Whoever could run it could read them.
  if (const tree::Node* password = findPassword(state_->pass->program)) {
    throw std::runtime_error(
        "an executable cannot hold a password\n" + renderExcerpt(password->span) +
        "help: leave it out and set MILLRACE_MONGODB_PASSWORD, or give the address as a parameter");
  }
  std::vector<backend::ForeignLibrary> libraries;
  for (const std::string& given : state_->options.libraries) libraries.push_back({.path = rt::libraryPathFor(given)});
  for (const std::string& path : state_->pass->program.libraryFiles)
    libraries.push_back({.path = path, .isDeclared = true});
  // Finds a `--library` that cannot be loaded, now rather than in each run.
  const rt::Libraries loadable(state_->options.libraries);
  std::set<rt::Plugin> plugins = pluginsOf(state_->pass->plan);
  for (const rt::Plugin plugin : leftOut) plugins.erase(plugin);
  const std::string identity = MILLRACE_VERSION + identityOf(modules(), state_->pass->program, state_->pass->plan, {});
  backend::buildExecutable(state_->generate({.hasLines = !state_->purpose.isSubmitted,
                                             .isPortable = true,
                                             .fingerprint = std::hash<std::string>()(identity)}),
                           executable, libraries, plugins);
}

int Compilation::runWith(const Distribute& distribute) {
  Session* session = state_->session;
  while (ok()) {
    if (session != nullptr) session->prepareToRun(state_->pass->plan);
    const std::unique_ptr<rt::Distributor> distributor = distribute ? distribute() : nullptr;
    rt::JobOptions options = state_->options;
    options.distributor = distributor.get();
    auto outcome =
        rt::runJob(state_->load(), options, state_->samples->pipes(), session != nullptr ? &session->runtime : nullptr);
    if (outcome == 0 && session != nullptr) {
      session->params = state_->options.params;
      session->keep(std::move(state_->pass->declared), state_->pass->style.slots, state_->modules);
    }
    if (outcome) return *outcome;
    state_->samples->guess(state_->pass->guesses.at(outcome.error().table)).widen(outcome.error().guess);
    state_->compileWithGuesses();
  }
  return exitStatus();
}

}  // namespace millrace
