#pragma once

// A script as it was written. Nothing here is resolved or typed.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/diagnostics/source.h"

namespace millrace::ast {

struct Expr;
struct Stmt;
using ExprPtr = std::unique_ptr<Expr>;

/// A name without its backticks.
struct Identifier {
  std::string text;
  Span span;
};

struct Body {
  std::vector<Stmt> statements;
  Span span;
};

/// What `let`, `for` and lambdas bind: one name, or with `parts` a tuple to take apart.
struct Pattern {
  Identifier name;
  std::vector<Pattern> parts;
  Span span;
};

/// One entry between `( )`: `value`, `label=value`, `label: Type` or `*value`.
struct Argument {
  enum class Form : std::uint8_t { Positional, Named, Typed, Spread };
  Form form = Form::Positional;
  Identifier label;
  ExprPtr value;
  Span span;
};

// Types are written as expressions, since an argument may be either: `list[int]` is an Index, `int?` a Nullable,
// `(a: int)` a Tuple of Typed arguments, `decimal(2)` a Call.

struct Null {};
/// `-9223372036854775808` is one literal; other negative numbers are negations.
struct Literal {
  std::variant<Null, bool, std::int64_t, double, std::string> value;
};
struct FormatString {
  /// `text`, then `{value:spec}` unless `value` is null.
  struct Part {
    std::string text;
    ExprPtr value;
    std::string spec;
  };
  std::vector<Part> parts;
};
struct Name {
  std::string text;
};
/// `(a, b)`, `(a,)`, `(x=1)`, `(x: int)`, `(*r, n=1)`. Parentheses that only group leave no node.
struct Tuple {
  std::vector<Argument> items;
};
struct List {
  std::vector<ExprPtr> items;
};
struct Set {
  std::vector<ExprPtr> items;
};
/// `{}` is an empty Dict.
struct Dict {
  std::vector<std::pair<ExprPtr, ExprPtr>> entries;
};
struct Comprehension {
  enum class Kind : std::uint8_t { List, Set, Dict };
  struct Clause {
    Pattern pattern;
    ExprPtr source;
    std::vector<ExprPtr> conditions;
  };
  Kind kind = Kind::List;
  ExprPtr item;
  ExprPtr value;  ///< For a dict, where `item` is the key.
  std::vector<Clause> clauses;
};
/// `object.name`; `t.0` does not exist.
struct Field {
  ExprPtr object;
  Identifier name;
};
/// Several indices occur only in types: `dict[K, V]`.
struct Index {
  ExprPtr object;
  std::vector<ExprPtr> indices;
};
/// Bounds that were left out are null.
struct Slice {
  ExprPtr object;
  ExprPtr start;
  ExprPtr stop;
  ExprPtr step;
};
/// `f(x, a)`. In `x.f(a)` and `x |> f(a)`, `x` is the first argument too.
struct Call {
  enum class Style : std::uint8_t { Plain, Method, Pipe };
  Identifier callee;
  std::vector<Argument> arguments;
  Style style = Style::Plain;
};
enum class UnaryOp : std::uint8_t { Negate, Plus, Invert, Not, IsNull, IsNotNull };
struct Unary {
  UnaryOp op;
  ExprPtr operand;
};
enum class BinaryOp : std::uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  FloorDivide,
  Modulo,
  Power,
  BitAnd,
  BitOr,
  BitXor,
  ShiftLeft,
  ShiftRight,
  Coalesce,
  And,
  Or,
};
struct Binary {
  BinaryOp op;
  ExprPtr left;
  ExprPtr right;
};
enum class CompareOp : std::uint8_t { Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, In, NotIn };
/// `a < b <= c` chains as in Python: there is one operand more than operators.
struct Comparison {
  std::vector<ExprPtr> operands;
  std::vector<CompareOp> ops;
};
struct Conditional {
  ExprPtr condition;
  ExprPtr whenTrue;
  ExprPtr whenFalse;
};
/// `x => e` or `(a, b) => e`.
struct Lambda {
  std::vector<Identifier> parameters;
  ExprPtr body;
};
/// The type `T?`.
struct Nullable {
  ExprPtr inner;
};

struct Expr {
  std::variant<Literal, FormatString, Name, Tuple, List, Set, Dict, Comprehension, Field, Index, Slice, Call, Unary,
               Binary, Comparison, Conditional, Lambda, Nullable>
      node;
  Span span;
};

struct Let {
  bool isMutable = false;
  Pattern pattern;
  ExprPtr type;  ///< Null where it is inferred.
  ExprPtr value;
};
/// `target = value`, or with `op`, `target op= value`. The target may be a Tuple: `(a, b) = (b, a)`.
struct Assign {
  ExprPtr target;
  std::optional<BinaryOp> op;
  ExprPtr value;
};
/// `else if` is an `otherwise` that holds one If.
struct If {
  ExprPtr condition;
  Body then;
  std::optional<Body> otherwise;
};
struct For {
  Pattern pattern;
  ExprPtr source;
  Body body;
};
struct While {
  ExprPtr condition;
  Body body;
};
struct Break {};
struct Continue {};
/// `return a, b` returns a Tuple.
struct Return {
  ExprPtr value;
};
/// Items are Positional or Spread.
struct Emit {
  std::vector<Argument> items;
};
struct Assert {
  ExprPtr condition;
  ExprPtr message;
};
struct Evaluate {
  ExprPtr value;
};
/// A declaration that runs in order with the statements. It occurs only at the top level.
struct Param {
  Identifier name;
  ExprPtr type;  ///< Null where the default decides it.
  ExprPtr defaultValue;
  std::string help;  ///< The comment that ends its line.
};

struct Stmt {
  std::variant<Let, Assign, If, For, While, Break, Continue, Return, Emit, Assert, Evaluate, Param> node;
  Span span;
};

/// `@name` or `@name(arguments)`.
struct Annotation {
  Identifier name;
  std::vector<Argument> arguments;
  Span span;
};

struct Parameter {
  Identifier name;
  bool isMutable = false;
  ExprPtr type;
  ExprPtr defaultValue;
};

/// `fn name[T, U](parameters) -> Result { … }`, an `extern fn`, or a block.
struct Function {
  enum class Kind : std::uint8_t { Fn, Extern, Mapper, Reducer, Combiner };
  Kind kind = Kind::Fn;
  std::vector<Annotation> annotations;
  Identifier name;
  std::vector<Identifier> typeParameters;
  std::vector<Parameter> parameters;
  ExprPtr result;
  Body body;
  Span span;
};

struct TypeAlias {
  Identifier name;
  ExprPtr type;
};

struct Import {
  std::string path;
  Span span;
};

struct Test {
  std::string name;
  Body body;
  Span span;
};

struct Script {
  std::vector<Import> imports;
  std::vector<TypeAlias> types;
  std::vector<Function> functions;
  std::vector<Test> tests;
  std::vector<Stmt> statements;
};

}  // namespace millrace::ast
