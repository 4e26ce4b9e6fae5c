#include "compiler/driver/cluster_limits.h"

#include <algorithm>
#include <set>

#include "compiler/driver/writes.h"
#include "compiler/tree/inspect.h"
#include "runtime/cluster/coordinator.h"
#include "runtime/storage/hadoop_files.h"

namespace millrace {
namespace {

Constants::Value valueIfKnown(const tree::Options& options, const std::string& name, Constants& constants) {
  if (!options.contains(name)) return {};
  try {
    return constants.evaluate({{name, options.at(name)}}).value_or(rt::Options()).list(name);
  } catch (const rt::JobError&) {
    // The job says so if it gets that far.
    return {};
  }
}

void refuseSource(const plan::Plan& plan, const plan::Table& table, const std::string& source, Constants& constants,
                  Diagnostics& diagnostics) {
  if (const auto reason = rt::whyNotRead(source)) diagnostics.errorWithHelp(table.span, *reason);
  for (const plan::Sink& sink : plan.sinks) {
    if (!rt::isHadoopPath(source) || sink.id > table.id || !sink.options.contains("path") ||
        !isFoundBy(sink, {source}, constants).value_or(false))
      continue;
    diagnostics.error(table.span, "this reads what the job writes, which Hadoop shows only once the job has succeeded")
        .label(sink.span, "written here")
        .hint("keep the table in a `var`");
  }
}

}  // namespace

void refuseForCluster(const plan::Plan& plan, const plan::Schedule& schedule, Constants& constants,
                      Diagnostics& diagnostics) {
  for (const plan::Sink& sink : plan.sinks) {
    const Constants::Value mode = valueIfKnown(sink.options, "mode", constants);
    for (const std::string& path : valueIfKnown(sink.options, "path", constants)) {
      if (const auto reason = rt::whyNotWrite(path, mode.empty() ? "replace" : mode.front()))
        diagnostics.errorWithHelp(sink.span, *reason);
    }
  }
  for (const plan::Table& table : plan.tables) {
    const auto* read = std::get_if<plan::ReadFiles>(&table.step);
    if (read == nullptr || read->isOfOutput) continue;
    for (const std::string& source : valueIfKnown(read->options, "source", constants))
      refuseSource(plan, table, source, constants, diagnostics);
  }
  std::set<const tree::Node*> refused;
  for (const plan::Stage& stage : schedule.stages) {
    plan::walkStage(stage, [&](const tree::Node& node) {
      if (!tree::isForeignAction(node) || !refused.insert(&node).second) return;
      diagnostics
          .error(node.span,
                 "`" + node.as<tree::Foreign>()->name +
                     "` returns nothing, so it is called for its effect, and on a cluster a row may run more than once")
          .hint("`emit` rows, and act on them once they are written");
    });
  }
}

}  // namespace millrace
