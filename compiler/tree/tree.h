#pragma once

// The typed tree: a script with every name resolved, every conversion spelt out and every generic function
// instantiated. A statement is a node of type Unit, or Never if control does not go on past it.
// Comments on operations list their operands in brackets.

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/diagnostics/source.h"
#include "compiler/tree/types.h"

namespace millrace::plan {
struct Table;
struct Sink;
}  // namespace millrace::plan

namespace millrace::tree {

struct Node;

enum class Storage : std::uint8_t {
  Local,
  Global,
  /// Stands for a place elsewhere: a `var` parameter.
  Reference,
};

struct Variable {
  /// Empty unless the script itself declared it.
  std::string name;
  Type type;
  Span span;
  bool isMutable = false;
  Storage storage = Storage::Local;
};

struct Function {
  std::string name;
  Span span;
  std::vector<Variable*> parameters;
  Type result = nullptr;
  Node* body = nullptr;
  /// A library function's errors are its caller's.
  bool reportsAtCaller = false;
  bool isRecursive = false;
};

/// Ties a Leave or a Yield to the node around it that it belongs to.
enum class Label : std::uint32_t {};

enum class Relation : std::uint8_t { Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual };

/// A summary of values that comes out the same however they are split up and merged again.
struct Accumulator {
  enum class Kind : std::uint8_t {
    /// Exact. Its result is rounded or range-checked.
    Sum,
    /// A Sum of small constants, which cannot outgrow 64 bits.
    Count,
    /// Of floats: their sample variance.
    Variance,
    /// Of hashes: about how many differ.
    Sketch,
    /// The results of this and of those below are null until there is a value.
    Least,
    Greatest,
    First,
    Last,
    /// Of tuples: the one that a loop would keep, which takes each whose first item has `relation` to the kept one's.
    Best,
  };
  Kind kind;
  /// Of the values that it is given.
  Type type;
  Relation relation = Relation::Equal;
  /// Its first target takes the first value if it is null, where otherwise it would stay null.
  bool startsNull = false;
  /// The script's variables that it stands in for.
  std::vector<Variable*> targets;

  [[nodiscard]] bool dependsOnOrder() const { return kind >= Kind::First; }
  [[nodiscard]] Type resultType() const { return kind < Kind::Least ? type : types::optional(type); }
};

// Values.

/// Of a decimal type, it holds the units.
struct Constant {
  std::variant<bool, std::int64_t, double, std::string> value;
  bool operator==(const Constant&) const = default;
};
/// Null, an empty container, or a value that nothing will look at.
struct Zero {};
/// [fields…]
struct MakeRecord {};
/// [entries…], as types::entry describes them.
struct MakeContainer {};
/// [body], whose Yields fill a new container.
struct Collect {
  Label label;
  /// Its body reads none of the variables around it that could change, so a loop can run in place of its Yield.
  bool isSelfContained = false;
};

// Places. Reading one borrows its value; those rooted in a mutable variable can be changed.

struct Read {
  Variable* variable;
};
/// [record]
struct Field {
  std::size_t index;
};
/// [list, dict or rows; index or key]
struct Item {};
/// [dict, key, default]: adds the key if it is missing.
struct ItemOrDefault {};
/// [optional]. A null is an error, in which `what` names the value; if that is empty, it is known not to be null.
struct Unwrap {
  std::string what;
};

// Operators.

/// [left, right] of one type, but that either may be optional; a null then gives null. Decimals that are multiplied or
/// divided keep their own scales.
struct Arithmetic {
  enum class Kind : std::uint8_t { Add, Subtract, Multiply, Divide, BitAnd, BitOr, BitXor };
  Kind kind;
};
/// [left, right] of one type, but that either may be optional.
struct Compare {
  Relation relation;
};
/// [left, right], as for Arithmetic: the lesser or greater in key order.
struct Extreme {
  bool isGreatest;
  /// A null left means that there is no value yet, and gives the right.
  bool startsNull = false;
};
/// [int]
struct ToFloat {};
/// [value]
struct Wrap {};
/// [optional]
struct IsNull {};
/// [optional, fallback]
struct Coalesce {};
/// [place]: a reference of its own, where a borrowed one might not last.
/// With another type than its operand's, it reads the same bits as that type.
struct Copy {};

// Calls.

struct Call {
  Function* function;
};
/// A function of the runtime.
struct Primitive {
  std::string symbol;
  bool changesFirst = false;
};
/// A script's `extern fn`, whose `address` is set as the job starts. Unless it returns nothing, it is taken to have no
/// effects.
struct Foreign {
  struct Parameter {
    std::string name;
    bool isCInt;
  };
  std::string name;
  const Variable* address;
  std::vector<Parameter> parameters;
  bool returnsCInt;
};
/// An operation on values of any type. Those from ListPush on change their first operand.
struct Intrinsic {
  enum class Kind : std::uint8_t {
    Size,
    Hash,
    DictFind,
    DictEnd,
    DictIsLive,
    DictKey,
    DictValue,
    ListPush,
    ListReserve,
    ListInsert,
    ListRemove,
    ListSort,
    DictRemove,
    SetAdd,
    AppendText,
  };
  Kind kind;
};

// Statements and control.

/// [value]. The variable lasts to the end of the Do that this is an operand of. For a Reference, [place].
struct Let {
  Variable* variable;
};
/// [place, value]
struct Assign {};
/// [statements…, value]
struct Do {};
/// [condition, then, otherwise]
struct If {};
/// [body]
struct Labelled {
  Label label;
};
/// [value]: the Labelled's result. This is `break`, `continue` and `return`.
struct Leave {
  Label label;
};
/// [body], for ever.
struct Loop {
  /// The library's own loops are known to end.
  bool mayNeverEnd;
};
/// [container or rows, body]
struct For {
  Variable* variable;
};
/// [entry]
struct Yield {
  Label label;
};
/// [row]: hands it to the next step.
struct Emit {};

// Accumulators.

/// Empties it. One that is part of a fold has none of these.
struct Open {
  Accumulator* accumulator;
};
/// Frees what it still holds. One that is part of a fold has none of these either.
struct Close {
  Accumulator* accumulator;
};
/// [value]
struct Accumulate {
  Accumulator* accumulator;
  bool subtracts = false;
};
/// Its result, which can be taken once. For a Sum or a Count, [start], which is added to it.
struct Result {
  Accumulator* accumulator;
};
/// [statement], which brings the accumulator's result into its targets.
struct Settle {
  Accumulator* accumulator;
};

// Tables.

/// [statements…] that capture what the table and those before it need. A table has no value when the job runs.
struct Define {
  plan::Table* table;
};
/// Whether the plan scans this table more than once.
struct IsRescanned {
  plan::Table* table;
};
/// Runs the stages that a sink needs.
struct Run {
  plan::Sink* sink;
};

/// [entry]: a container with an entry for each of the rows that a sink has stored. A set's or dict's key is their
/// first column.
struct Gather {
  plan::Sink* sink;
  Variable* variable;
};

using Op = std::variant<Constant, Zero, MakeRecord, MakeContainer, Collect, Read, Field, Item, ItemOrDefault, Unwrap,
                        Arithmetic, Compare, Extreme, ToFloat, Wrap, IsNull, Coalesce, Copy, Call, Primitive, Foreign,
                        Intrinsic, Let, Assign, Do, If, Labelled, Leave, Loop, For, Yield, Emit, Open, Close,
                        Accumulate, Result, Settle, Define, IsRescanned, Run, Gather>;

struct Node {
  Op op;
  Type type;
  /// In the user's own code, where a run-time error would point.
  Span span;
  std::vector<Node*> operands;

  template <typename T>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<T>(op);
  }
  template <typename T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&op);
  }
  [[nodiscard]] bool equals(const Constant& value) const { return is<Constant>() && *as<Constant>() == value; }
  [[nodiscard]] bool isError() const { return type->is(Kind::Error); }
  [[nodiscard]] bool reads(const Variable* variable) const { return is<Read>() && as<Read>()->variable == variable; }
};

/// Values by name, such as the options of a `read`: each a string, a list of them, an int or a bool.
using Options = std::map<std::string, Node*>;

struct Param {
  std::string name;
  std::string help;
  std::optional<std::string> defaultText;
  Type type;
};

/// Owns a script's nodes, which point at each other freely.
struct Program {
  std::deque<Node> nodes;
  std::deque<Variable> variables;
  std::deque<Function> functions;
  std::deque<Accumulator> accumulators;
  std::uint32_t labelCount = 0;
  std::vector<Param> params;
  /// The files that `@library` names, apart from those that are left to the system to find.
  std::vector<std::string> libraryFiles;
  Function* main = nullptr;
  /// It uses `range`, whose loops need not end as soon as its data does.
  bool countsFreely = false;
};

template <typename... Visitors>
struct Overloaded : Visitors... {
  using Visitors::operator()...;
};

}  // namespace millrace::tree
