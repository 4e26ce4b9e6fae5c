// Each step of a stage is a function of one row that calls the next, and inlining makes one loop of them.

#include "compiler/codegen/stage_emitter.h"

#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>

#include "compiler/codegen/file_scan.h"
#include "compiler/codegen/fold_emitter.h"
#include "compiler/codegen/formatting.h"
#include "compiler/codegen/join_emitter.h"
#include "compiler/codegen/output_row.h"
#include "compiler/codegen/references.h"
#include "compiler/codegen/sources.h"
#include "compiler/plan/explain.h"
#include "compiler/tree/inspect.h"
#include "compiler/tree/shapes.h"
#include "runtime/abi/stage.h"

namespace millrace::codegen {
namespace {

using Members = std::vector<ModuleBuilder::Member>;
using From = rt::Feed::From;
using To = rt::Stage::To;
using Emit = llvm::function_ref<llvm::Value*(Builder&, llvm::Value* view)>;

Span spanOf(const plan::Sink& sink) { return sink.span; }
Span spanOf(const auto& barrier) { return barrier.table->span; }

bool canFail(const tree::Function* block) { return block != nullptr && tree::canFail(block->body); }

class StageEmitter {
 public:
  StageEmitter(ModuleBuilder& module, const plan::Stage& stage)
      : module_(module), stage_(stage), canFail_(std::ranges::any_of(plan::blocksOf(stage), canFail)) {}

  llvm::Constant* describe() {
    addFlow(stage_.flow,
            std::visit([&](const auto* destination) { return addDestination(*destination); }, stage_.destination));
    // A step that is called from several places is left to the optimiser, lest the copies multiply along the stage.
    for (llvm::Function* step : steps_)
      step->addFnAttr(step->hasOneUse() ? llvm::Attribute::AlwaysInline : llvm::Attribute::InlineHint);
    members_.emplace_back(offsetof(rt::Stage, feeds), module_.array(feeds_));
    members_.emplace_back(offsetof(rt::Stage, steps), module_.characters(plan::stepsOf(stage_)));
    members_.emplace_back(offsetof(rt::Stage, feedCount), number(feeds_.size()));
    return module_.constant(module_.structure(sizeof(rt::Stage), members_));
  }

 private:
  template <typename Number>
  llvm::Constant* number(Number value) {
    return module_.integer(static_cast<std::int64_t>(value));
  }

  llvm::Function* defineStep(const std::string& name, Type row, llvm::function_ref<void(Builder&, const Row&)> body) {
    llvm::Function* step = module_.define(name, nullptr, {module_.pointer()}, [&](Builder& b, const Values& address) {
      body(b, Row(b, row, address[0]));
      return nullptr;
    });
    // Nothing changes a row while a step has it.
    step->addParamAttr(1, llvm::Attribute::NoAlias);
    if (Row::isWide(row)) {
      step->addFnAttr(llvm::Attribute::NoInline);
    } else {
      steps_.push_back(step);
    }
    return step;
  }

  llvm::Constant* columnsOf(Type row, const plan::Columns& used,
                            const std::map<std::size_t, plan::OpenColumns>& open = {}) {
    std::vector<llvm::Constant*> columns;
    for (std::size_t i = 0; i < used.size(); ++i) {
      const bool isOpen = open.contains(i);
      columns.push_back(module_.structure(
          sizeof(rt::Column),
          {{offsetof(rt::Column, shape), module_.characters(rt::pack(types::shapeOf(
                                             isOpen ? open.at(i).columnType() : row->parts[i], row->names[i])))},
           {offsetof(rt::Column, isUsed), number(used[i])},
           {offsetof(rt::Column, openNames), isOpen ? module_.global(*open.at(i).names) : nullptr}}));
    }
    return module_.array(columns);
  }

  // Flows, each of which hands its rows to `next`.

  void addFlow(const plan::Flow& flow, llvm::Function* next) {
    std::visit([&](const auto& step) { add(step, flow, next); }, flow.step);
  }

  void add(const plan::Table* table, const plan::Flow& flow, llvm::Function* next) {
    if (const tree::Function* block = plan::blockOf(*table)) {
      next = defineStep(block->name, table->input->row, [&](Builder& b, const Row& row) {
        llvm::Value* result = emitBody(b, *block, {row.address()}, {.next = next});
        if (std::holds_alternative<plan::Sieve>(table->step)) b.ifThen(result, [&] { b.call(next, {row.address()}); });
      });
    }
    const llvm::SaveAndRestore before(canFailLater_, canFailLater_ || canFail(plan::blockOf(*table)));
    for (const plan::Flow& input : flow.inputs) addFlow(input, next);
  }

  void add(const plan::Sides* sides, const plan::Flow& flow, llvm::Function* next) {
    const JoinEmitter join(*sides, canFailLater_);
    const std::size_t firstFeed = feeds_.size();
    std::size_t& feed = joinFeeds_[sides] = firstFeed;
    plan::forEachFlow(flow.inputs.front(), [&](const plan::Flow& each) {
      feed += std::holds_alternative<const plan::Table*>(each.step) ? 0 : 1;
    });
    llvm::Function* pair = join.definePair(module_, next);
    addFlow(flow.inputs.front(), defineStep("join", sides->table->input->row,
                                            [&](Builder& b, const Row& row) { join.probe(b, row, feed, pair); }));
    addFeed(From::Join, *sides->table, defineLoop([&](Builder& b, llvm::Value* view) { join.resume(b, view, pair); }),
            {{offsetof(rt::Feed, joinKind), number(sides->step().kind)},
             {offsetof(rt::Feed, firstFeed), number(firstFeed)},
             describer([&](Builder& b, llvm::Value* view) { return join.describe(b, view); })});
  }

  void add(const plan::Scan& scan, const plan::Flow& flow, llvm::Function* next) {
    if (const auto* rows = std::get_if<plan::ListRows>(&scan.table->step)) {
      addFeed(From::Items, *scan.table, loopOver(scan, flow, next),
              {{offsetof(rt::Feed, items), module_.global(*rows->list)}});
      return;
    }
    addFeed(From::Files, *scan.table, loopOver(scan, flow, next),
            {{offsetof(rt::Feed, columns), columnsOf(scan.table->row, scan.columns)},
             {offsetof(rt::Feed, columnCount), number(scan.columns.size())},
             {offsetof(rt::Feed, takesFields), number(takesFields(scan))},
             {offsetof(rt::Feed, ignoresOrder), number(scan.ignoresOrder)},
             {offsetof(rt::Feed, mayMatch), defineMayMatch(module_, scan)},
             {offsetof(rt::Feed, giveConditions), defineGiveConditions(module_, scan)}});
  }

  void add(const plan::Kept* kept, const plan::Flow& flow, llvm::Function* next) {
    addFeed(From::Kept, *kept->table, loopOver(kept, flow, next), {describer([&](Builder& b, llvm::Value* /*view*/) {
              return RowRecords(*kept).describe(b, b.call("rt_kept_record", {b.task}));
            })});
  }

  void add(const plan::Sorting* sorting, const plan::Flow& flow, llvm::Function* next) {
    addFeed(From::Sorted, *sorting->table, loopOver(sorting, flow, next),
            {describer([&](Builder& b, llvm::Value* view) {
              return RowRecords(*sorting).describe(b, currentRecord(b, view));
            })});
  }

  void add(const plan::Shuffle* shuffle, const plan::Flow& flow, llvm::Function* next) {
    const Type key = shuffle->keyType();
    llvm::Function* size =
        module_.defineOnce("group_key_size", key, module_.word(), {}, [&](Builder& b, const Values&) {
          // This one takes no task: the key is where that would be.
          llvm::Value* bytes = b.task;
          const Cursor cursor(b, bytes);
          cursor.skipAscendingKey(key);
          return b.field(b.textBetween(bytes, cursor.position()), 1);
        });
    markRarelyRun(size);
    const auto describeGroup = [&](Builder& b, llvm::Value* view) -> llvm::Value* {
      if (shuffle->step().isTotal) return module_.string("");
      llvm::Value* text = b.slotWith(module_.string("the group "));
      llvm::Value* value =
          Cursor(b, b.call("rt_record_key", {currentRecord(b, view)})).decode(key, Encoding::AscendingKey);
      appendText(b, text, value, key);
      release(b, value, key);
      return b.load(types::string(), text);
    };
    addFeed(shuffle->step().isTotal ? From::Total : From::Groups, *shuffle->table, loopOver(shuffle, flow, next),
            {{offsetof(rt::Feed, groupKeySize), size},
             {offsetof(rt::Feed, isBuiltIn), number(shuffle->step().isBuiltIn)},
             describer(describeGroup, module_.style().describesKeys && !shuffle->step().isTotal)});
  }

  static llvm::Value* currentRecord(Builder& b, llvm::Value* view) {
    return b.call("rt_sorted_record", {view, b.call("rt_row", {b.task})});
  }

  llvm::Function* defineLoop(llvm::function_ref<void(Builder&, llvm::Value* view)> body) {
    // Once its steps are inlined, a profiler shows only this name.
    std::string name = "stage";
    for (const tree::Function* block : plan::blocksOf(stage_)) name += block->name.empty() ? "" : "." + block->name;
    constexpr std::size_t kMostBytes = 100;
    return module_.define(name.substr(0, kMostBytes), nullptr, {module_.pointer()},
                          [&](Builder& b, const Values& view) {
                            b.locate(std::visit([](const auto* to) { return spanOf(*to); }, stage_.destination));
                            body(b, view[0]);
                            return nullptr;
                          });
  }

  llvm::Function* loopOver(const auto& source, const plan::Flow& flow, llvm::Function* next) {
    return defineLoop([&](Builder& b, llvm::Value* view) { emitSource(b, source, view, scoutFor(b, flow), next); });
  }

  Scout scoutFor(Builder& b, const plan::Flow& flow) {
    Scout scout(b);
    for (const auto& [table, columns] : flow.lookUps) {
      if (const auto* sides = std::get_if<const plan::Sides*>(&table)) {
        scout.addJoin(b.call("rt_join_table", {b.task, number(joinFeeds_.at(*sides))}), columns);
      } else {
        const tree::Variable& container = *std::get<const tree::Variable*>(table);
        scout.addContainer(b.loadPointer(module_.global(container)), container.type, columns);
      }
    }
    return scout;
  }

  ModuleBuilder::Member describer(Emit body, bool isWanted = false) {
    llvm::Function* function = nullptr;
    if (canFail_ || isWanted) {
      function = module_.define("describe", module_.typeOf(types::string()), {module_.pointer()},
                                [&](Builder& b, const Values& view) { return body(b, view[0]); });
      markRarelyRun(function);
    }
    return {offsetof(rt::Feed, describe), function};
  }

  void addFeed(From from, const plan::Table& table, llvm::Function* loop, Members members) {
    members.insert(members.end(), {{offsetof(rt::Feed, from), number(from)},
                                   {offsetof(rt::Feed, id), number(table.id)},
                                   {offsetof(rt::Feed, run), loop}});
    feeds_.push_back(module_.structure(sizeof(rt::Feed), members));
  }

  // Destinations, each of which gives the stage's last step.

  void setDestination(To to, std::int64_t id) {
    members_.emplace_back(offsetof(rt::Stage, to), number(to));
    members_.emplace_back(offsetof(rt::Stage, destinationId), number(id));
  }

  llvm::Function* defineKeeping(const RowRecords& records, bool isLimited = false) {
    return defineStep("keep", records.row(), [&](Builder& b, const Row& row) {
      records.write(b, row);
      if (isLimited) b.call("rt_count_row", {b.task});
    });
  }

  llvm::Function* addDestination(const plan::Sink& sink) {
    const Type type = sink.input->row;
    const plan::Columns all(type->parts.size(), true);
    setDestination(sink.kind == plan::Sink::Kind::Store ? To::Kept : To::Output, sink.id);
    if (sink.kind == plan::Sink::Kind::Store) return defineKeeping(RowRecords(type, all));
    members_.emplace_back(offsetof(rt::Stage, outputColumns), columnsOf(type, all, sink.open));
    members_.emplace_back(offsetof(rt::Stage, outputColumnCount), number(all.size()));
    return defineStep("write", type, [&](Builder& b, const Row& row) {
      writeOutputRow(b, row, sink);
      if (sink.kind == plan::Sink::Kind::Show) b.call("rt_count_row", {b.task});
    });
  }

  llvm::Function* addDestination(const plan::Kept& kept) {
    const auto* keep = std::get_if<plan::Keep>(&kept.table->step);
    setDestination(To::Kept, kept.table->id);
    return defineKeeping(RowRecords(kept), keep != nullptr && keep->rows == plan::Keep::Rows::First);
  }

  llvm::Function* addDestination(const plan::Shuffle& shuffle) {
    setDestination(To::Shuffle, shuffle.table->id);
    if (!shuffle.fold) return defineKeeping(RowRecords(shuffle));
    canFailLater_ = canFail(shuffle.fold->update);
    const FoldEmitter fold(module_, shuffle, *shuffle.fold);
    members_.emplace_back(offsetof(rt::Stage, fold), fold.foldType());
    return defineStep("fold", shuffle.table->input->row, [&](Builder& b, const Row& row) { fold.update(b, row); });
  }

  llvm::Function* addDestination(const plan::Sorting& sorting) {
    const RowRecords records(sorting);
    setDestination(sorting.limitId ? To::Top : To::Shuffle, sorting.table->id);
    if (!sorting.limitId) return defineKeeping(records);
    members_.emplace_back(offsetof(rt::Stage, limitId), number(*sorting.limitId));
    return defineStep("top", records.row(), [&](Builder& b, const Row& row) {
      // The position breaks ties, which makes the sort stable whichever thread keeps a row.
      const auto putKey = [&](const Cursor& cursor) {
        records.putKey(cursor, row);
        cursor.encode(b.call("rt_next_position", {b.task}), types::integer(), Encoding::AscendingKey);
      };
      writeRecord(
          b, b.ir.CreateAdd(records.bound(b, row), b.integer(sizeof(std::int64_t))), putKey,
          [&](const Cursor& cursor) { records.putPayload(cursor, row); },
          [&](llvm::Value* begin, llvm::Value* end) {
            return b.call("rt_top_k_admits", {b.call("rt_top_k", {b.task}), begin, end});
          });
    });
  }

  llvm::Function* addDestination(const plan::Sides& sides) {
    setDestination(To::Side, sides.table->id);
    return defineStep("right_side", sides.table->other->row,
                      [&](Builder& b, const Row& row) { JoinEmitter(sides).writeRight(b, row); });
  }

  ModuleBuilder& module_;
  const plan::Stage& stage_;
  /// Otherwise the code that says which row was at fault is not worth compiling.
  bool canFail_;
  /// The same for the steps after the flow that is being added.
  bool canFailLater_ = false;
  Members members_;
  std::vector<llvm::Constant*> feeds_;
  std::map<const plan::Sides*, std::size_t> joinFeeds_;
  std::vector<llvm::Function*> steps_;
};

}  // namespace

llvm::Constant* describeStage(ModuleBuilder& module, const plan::Stage& stage) {
  return module.once("stage", &stage, [&] { return StageEmitter(module, stage).describe(); });
}

}  // namespace millrace::codegen
