#include "compiler/optimize/optimize.h"

#include <algorithm>
#include <set>

#include "compiler/optimize/bound_filters.h"
#include "compiler/optimize/hoist_constants.h"
#include "compiler/optimize/insert_copies.h"
#include "compiler/optimize/look_ahead.h"
#include "compiler/optimize/lower_rejects.h"
#include "compiler/optimize/schedule.h"
#include "compiler/tree/inspect.h"

namespace millrace::optimize {
namespace {

std::vector<tree::Function*> functionsInUse(const tree::Program& program, const plan::Schedule& schedule) {
  std::vector<tree::Function*> functions;
  std::set<const tree::Function*> seen;
  const auto add = [&](tree::Function* function) {
    if (seen.insert(function).second) functions.push_back(function);
  };
  add(program.main);
  for (const plan::Stage& stage : schedule.stages) std::ranges::for_each(plan::blocksOf(stage), add);
  for (std::size_t next = 0; next < functions.size();) {
    tree::walk(functions[next++]->body, [&](const tree::Node& node) {
      if (const auto* call = node.as<tree::Call>()) add(call->function);
    });
  }
  return functions;
}

}  // namespace

plan::Schedule optimize(tree::Program& program, const plan::Plan& plan, Diagnostics& diagnostics) {
  plan::Schedule stages = schedule(program, plan, diagnostics);
  for (plan::Stage& stage : stages.stages) {
    planLookAhead(stage);
    boundFilters(program, stage);
  }
  const std::vector<tree::Function*> functions = functionsInUse(program, stages);
  lowerRejects(program, plan, functions);
  hoistConstants(program, functions);
  // Last, since the passes before it look for shapes that a Copy would hide.
  for (tree::Function* function : functions) insertCopies(program, *function);
  return stages;
}

}  // namespace millrace::optimize
