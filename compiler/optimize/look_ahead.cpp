#include "compiler/optimize/look_ahead.h"

#include <algorithm>

#include "compiler/tree/inspect.h"

namespace millrace::optimize {

using namespace tree;
using plan::Flow;
using plan::LookUp;

namespace {

/// Follows values in a mapper back to the columns of its row.
class ColumnTracer {
 public:
  explicit ColumnTracer(const Function& mapper) : mapper_(mapper) {
    walk(mapper.body, [&](Node& node) {
      if (const auto* let = node.as<Let>(); let != nullptr && !let->variable->isMutable)
        values_[let->variable] = node.operands.front();
      if (node.is<Emit>()) emit_ = &node;
    });
  }

  /// Where a column of the rows that it emits comes from.
  [[nodiscard]] std::optional<std::size_t> originOf(std::size_t column) const {
    return emit_ == nullptr ? std::nullopt : columnOf(emit_->operands.front()->operands[column]);
  }

  [[nodiscard]] std::vector<LookUp> ownLookUps() const {
    std::vector<LookUp> found;
    walk(mapper_.body, [&](const Node& node) {
      const auto* call = node.as<Call>();
      const bool looksUp = node.is<Item>() || (call != nullptr && call->function->reportsAtCaller &&
                                               (call->function->name == "get" || call->function->name == "_contains"));
      const auto* table = looksUp ? resolve(node.operands[0])->as<Read>() : nullptr;
      if (table == nullptr || table->variable->storage != Storage::Global) return;
      const Type type = table->variable->type;
      const std::optional<std::size_t> column =
          type->is(Kind::Set) || type->is(Kind::Dict) ? columnOf(node.operands[1]) : std::nullopt;
      if (column) found.push_back({.table = table->variable, .columns = {*column}});
    });
    return found;
  }

 private:
  [[nodiscard]] Node* resolve(Node* value) const {
    value = withoutNullChecks(value);
    const auto known = value->is<Read>() ? values_.find(value->as<Read>()->variable) : values_.end();
    return known == values_.end() ? value : resolve(known->second);
  }

  [[nodiscard]] std::optional<std::size_t> columnOf(Node* value) const {
    value = resolve(value);
    if (!value->is<Field>() || !value->operands.front()->reads(mapper_.parameters.front())) return std::nullopt;
    return value->as<Field>()->index;
  }

  const Function& mapper_;
  std::map<const Variable*, Node*> values_;
  const Node* emit_ = nullptr;
};

/// Renumbers the columns of each look-up, and drops those with a column that has no origin.
void trace(std::vector<LookUp>& lookUps, const std::function<std::optional<std::size_t>(std::size_t)>& originOf) {
  std::erase_if(lookUps, [&](const LookUp& each) {
    return !std::ranges::all_of(each.columns, [&](std::size_t column) { return originOf(column).has_value(); });
  });
  for (LookUp& each : lookUps) {
    for (std::size_t& column : each.columns) column = *originOf(column);
  }
}

/// `ofKey` is the look-up of a join whose key this flow makes, in terms of that mapper's input.
void passDown(Flow& flow, std::vector<LookUp> lookUps, std::optional<LookUp> ofKey = std::nullopt) {
  if (const auto* sides = std::get_if<const plan::Sides*>(&flow.step)) {
    trace(lookUps,
          [&](std::size_t column) { return column < (*sides)->left.size() ? std::optional(column) : std::nullopt; });
    const std::vector<std::size_t>& key = (*sides)->step().keyColumns;
    passDown(flow.inputs.front(), std::move(lookUps),
             key.empty() ? std::nullopt : std::optional<LookUp>({.table = *sides, .columns = key}));
    return;
  }
  if (const auto* table = std::get_if<const plan::Table*>(&flow.step)) {
    // A Bloom filter is there because few rows pass it.
    if (std::holds_alternative<plan::Sieve>((*table)->step)) lookUps.clear();
    if (const auto* map = std::get_if<plan::Map>(&(*table)->step)) {
      const ColumnTracer tracer(*map->mapper);
      trace(lookUps, [&](std::size_t column) { return tracer.originOf(column); });
      if (ofKey) lookUps.push_back(std::move(*ofKey));
      for (LookUp& own : tracer.ownLookUps()) {
        if (!std::ranges::contains(lookUps, own)) lookUps.push_back(std::move(own));
      }
    }
  } else if (const auto* scan = std::get_if<plan::Scan>(&flow.step); scan == nullptr || scan->sieve == nullptr) {
    flow.lookUps = lookUps;
  }
  for (Flow& input : flow.inputs) passDown(input, lookUps);
}

}  // namespace

void planLookAhead(plan::Stage& stage) { passDown(stage.flow, {}); }

}  // namespace millrace::optimize
