#include "compiler/plan/extract.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace millrace::plan {

using namespace tree;

namespace {

class Extractor {
 public:
  Extractor(Program& program, Plan& plan) : program_(program), plan_(plan) {}

  /// Each of these makes a pointer to an original point to its copy.
  void move(Function*& function) {
    if (!isNew(function, program_.functions)) return;
    moveAll(function->parameters);
    move(function->body);
  }

  std::vector<const Variable*> globals;

 private:
  template <typename T>
  bool isNew(T*& original, std::deque<T>& owner) {
    if (original == nullptr) return false;
    const auto [known, isFirst] = copies_.try_emplace(original);
    if (isFirst) known->second = &owner.emplace_back(*original);
    original = static_cast<T*>(known->second);
    return isFirst;
  }

  void moveAll(auto&& pointers) {
    for (auto& each : pointers) move(each);
  }

  void note(const Variable* global) {
    if (global != nullptr && copies_.try_emplace(global).second) globals.push_back(global);
  }

  void move(Variable*& variable) {
    if (variable->storage == Storage::Global) {
      note(variable);
    } else {
      isNew(variable, program_.variables);
    }
  }

  void move(Accumulator*& accumulator) {
    if (isNew(accumulator, program_.accumulators)) moveAll(accumulator->targets);
  }

  void move(Node*& node) {
    if (!isNew(node, program_.nodes)) return;
    moveAll(node->operands);
    std::visit(
        [&](auto& op) {
          if constexpr (requires { op.variable; }) move(op.variable);
          if constexpr (requires { op.function; }) move(op.function);
          if constexpr (requires { op.accumulator; }) move(op.accumulator);
          if constexpr (requires { op.table; }) move(op.table);
          if constexpr (requires { op.sink; }) move(op.sink);
          if constexpr (requires { op.address; }) note(op.address);
        },
        node->op);
  }

  void move(Table*& table) {
    if (table == nullptr) return;
    // A plan lists a table after its inputs.
    Table* input = table->input;
    Table* other = table->other;
    if (!copies_.contains(table)) {
      move(input);
      move(other);
    }
    if (!isNew(table, plan_.tables)) return;
    table->input = input;
    table->other = other;
    note(table->partCount);
    std::visit(Overloaded{[&](ReadFiles& read) { moveAll(std::views::values(read.options)); },
                          [&](ListRows& rows) { note(rows.list); },
                          [&](Map& map) {
                            move(map.mapper);
                            move(map.condition);
                          },
                          [&](Sieve& sieve) { move(sieve.test); }, [&](Reduce& reduce) { move(reduce); }, [](auto&) {}},
               table->step);
  }

  void move(Reduce& reduce) {
    move(reduce.reducer);
    if (!reduce.combiner) return;
    move(reduce.combiner->block);
    move(reduce.combiner->trial);
    move(reduce.combiner->isProved);
    moveAll(std::views::values(reduce.combiner->areSums));
  }

  void move(Sink*& sink) {
    if (!isNew(sink, plan_.sinks)) return;
    move(sink->input);
    moveAll(std::views::values(sink->options));
    for (const OpenColumns& open : std::views::values(sink->open)) {
      note(open.names);
      note(open.fill);
    }
  }

  Program& program_;
  Plan& plan_;
  std::unordered_map<const void*, void*> copies_;
};

}  // namespace

std::vector<const Variable*> extract(const Program& from, Program& program, Plan& plan) {
  program.labelCount = from.labelCount;
  program.countsFreely = from.countsFreely;
  program.main = from.main;
  Extractor extractor(program, plan);
  extractor.move(program.main);
  return std::move(extractor.globals);
}

}  // namespace millrace::plan
