#pragma once

#include <functional>
#include <vector>

#include "compiler/tree/tree.h"

namespace millrace::tree {

/// Makes well-typed nodes for one place in the script.
class Make {
 public:
  Make(Program& program, Span span) : program_(&program), span_(span) {}

  [[nodiscard]] Span span() const { return span_; }
  [[nodiscard]] Make at(Span span) const { return {*program_, span}; }

  [[nodiscard]] Node* node(Op op, Type type, std::vector<Node*> operands = {}) const;
  [[nodiscard]] Node* statement(Op op, std::vector<Node*> operands = {}) const;
  [[nodiscard]] Variable* variable(std::string name, Type type, bool isMutable = false,
                                   Storage storage = Storage::Local) const;
  [[nodiscard]] Function* function(std::string name, std::vector<Variable*> parameters) const;
  [[nodiscard]] Accumulator* accumulator(Accumulator accumulator) const;
  [[nodiscard]] Label label() const { return Label{program_->labelCount++}; }

  [[nodiscard]] Node* error() const { return node(Zero{}, types::error()); }
  [[nodiscard]] Node* zero(Type type) const { return node(Zero{}, type); }
  [[nodiscard]] Node* nothing() const { return zero(types::unit()); }
  [[nodiscard]] Node* boolean(bool value) const { return node(Constant{value}, types::boolean()); }
  [[nodiscard]] Node* integer(std::int64_t value) const { return node(Constant{value}, types::integer()); }
  [[nodiscard]] Node* real(double value) const { return node(Constant{value}, types::real()); }
  [[nodiscard]] Node* string(std::string value) const { return node(Constant{std::move(value)}, types::string()); }
  [[nodiscard]] Node* tuple(std::vector<Node*> fields, std::vector<std::string> names = {}) const;

  [[nodiscard]] Node* read(Variable* variable) const { return node(Read{variable}, variable->type); }
  [[nodiscard]] Node* field(Node* record, std::size_t index) const;
  /// Each field of a record.
  [[nodiscard]] std::vector<Node*> fields(Variable* record) const;
  [[nodiscard]] Node* wrap(Node* value) const;
  /// Of a value that is known not to be null.
  [[nodiscard]] Node* unwrap(Node* value) const;
  [[nodiscard]] Node* isNull(Node* value) const { return node(IsNull{}, types::boolean(), {value}); }
  [[nodiscard]] Node* compare(Relation relation, Node* left, Node* right) const {
    return node(Compare{relation}, types::boolean(), {left, right});
  }
  /// Of a container, or of a group's rows.
  [[nodiscard]] Node* size(Node* items) const {
    return node(Intrinsic{Intrinsic::Kind::Size}, types::integer(), {items});
  }
  /// The scalar that `text` spells, or null if it spells none. Numbers are held to the rules for a file's fields.
  [[nodiscard]] Node* parse(Node* text, Type type) const;
  [[nodiscard]] Node* negation(Node* condition) const;
  [[nodiscard]] Node* both(Node* first, Node* second) const { return choose(first, second, boolean(false)); }
  [[nodiscard]] Node* either(Node* first, Node* second) const { return choose(first, boolean(true), second); }
  [[nodiscard]] Node* primitive(std::string symbol, Type result, std::vector<Node*> arguments) const;

  [[nodiscard]] Node* let(Variable* variable, Node* value) const { return statement(Let{variable}, {value}); }
  [[nodiscard]] Node* assign(Node* place, Node* value) const { return statement(Assign{}, {place, value}); }
  /// Statements, and then a value or a table.
  [[nodiscard]] Node* then(std::vector<Node*> statements, Node* value) const;
  /// Statements, whose values are dropped.
  [[nodiscard]] Node* block(std::vector<Node*> statements) const;
  /// The branches are of one type, unless one never ends.
  [[nodiscard]] Node* choose(Node* condition, Node* whenTrue, Node* whenFalse) const;
  [[nodiscard]] Node* when(Node* condition, Node* action) const { return choose(condition, action, nothing()); }
  /// `action` of the value, unless that is null.
  [[nodiscard]] Node* whenPresent(Node* value, const std::function<Node*(Node*)>& action) const;
  [[nodiscard]] Node* emit(std::vector<Node*> fields, std::vector<std::string> names) const {
    return statement(Emit{}, {tuple(std::move(fields), std::move(names))});
  }
  [[nodiscard]] Node* leave(Label label, Node* value) const { return node(Leave{label}, types::never(), {value}); }

  /// Hands options to the runtime, which keeps them as rt::Options under `number`.
  [[nodiscard]] Node* give(std::int64_t number, const Options& options) const;

  /// Evaluates `value` now, by adding to `statements` if need be, and gives a variable that keeps it.
  Variable* hold(Node* value, std::vector<Node*>& statements) const;
  /// For values that are about to be used out of their written order: holds each, if any has an effect that could show
  /// it.
  void holdInOrder(const std::vector<Node**>& values, std::vector<Node*>& statements) const;
  /// `body` of the operands without their nulls, or null if one of those marked in `passesNull` is null.
  [[nodiscard]] Node* unlessNull(std::vector<Node*> operands, const std::vector<bool>& passesNull,
                                 const std::function<Node*(std::vector<Node*>)>& body) const;
  /// The same, where every operand passes null through.
  [[nodiscard]] Node* unlessNull(std::vector<Node*> operands,
                                 const std::function<Node*(std::vector<Node*>)>& body) const;
  /// A deep copy that shares variables and labels.
  [[nodiscard]] Node* clone(const Node* original) const;

 private:
  Program* program_;
  Span span_;
};

}  // namespace millrace::tree
