#pragma once

// The checker's state. Its methods are split over this folder by the construct that they check.
// A method that reports an error gives a node or type of kind Error, and says nothing of an operand that is one.

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "compiler/check/check.h"
#include "compiler/check/conversions.h"
#include "compiler/check/scope.h"
#include "compiler/check/signature.h"
#include "compiler/tree/make.h"

namespace millrace::check {

[[nodiscard]] const ast::Annotation* findAnnotation(const ast::Function& function, std::string_view name);
/// In backticks, as messages show code.
[[nodiscard]] inline std::string code(std::string_view text) { return "`" + std::string(text) + "`"; }
[[nodiscard]] inline std::string code(Type type) { return code(types::spell(type)); }
/// For a use of open columns that needs them to be known.
inline constexpr const char* kOpenColumnsHint =
    R"(columns that are found in the data are reached as `row["name"]`; to make them ordinary columns, list them as in `keys=["k1", "k2"]`)";
[[nodiscard]] bool anyError(const std::vector<tree::Node*>& nodes);
/// The library function behind an operator.
[[nodiscard]] std::string functionFor(ast::BinaryOp op);

class Checker {
 public:
  using Node = tree::Node;
  using Nodes = std::vector<tree::Node*>;
  using Variable = tree::Variable;

  Checker(const std::deque<Module>& modules, const Setting& setting, Library& library, ColumnFinder& finder,
          tree::Program& program, plan::Plan& plan, Diagnostics& diagnostics);

  void checkScript();
  [[nodiscard]] Declared declared() const;

 private:
  friend class Aggregation;
  friend class StepChecker;

  // declarations.cpp
  void declareTypes(const Module& module);
  void declare(const ast::Function& function);
  void checkTopLevel(const ast::Stmt& statement);
  void checkUnused(const ast::Script& script);
  void checkUnused(const ast::Function& function);
  void checkDefaults(const ast::Function& function);
  /// What `check` adds to the plan does not run.
  void withoutRunning(const std::function<void()>& check);
  [[nodiscard]] tree::Make at(Span span) const { return {program_, frame_.site.value_or(span)}; }
  Diagnostic& report(Span span, std::string message);
  /// Reports, and gives an error node.
  Node* refuse(Span span, std::string message, std::string hint = "");
  /// Converts, or reports that `what` must be of type `to`.
  Node* require(Node* value, Type to, const std::string& what);

  // imports.cpp
  [[nodiscard]] bool isImported(Span span) const;
  [[nodiscard]] const std::string& folderOf(Span span) const;
  /// For the script itself, it only looks for clashes.
  void declareImportedNames(const Module& module);
  /// Its parameters, and its constants that are made of literals.
  void checkImportedAtOnce(const Module& module);
  void checkImported(const ast::Stmt& statement);
  /// As lookUp, for a name whose value is wanted, so that an imported `let` comes to be checked.
  const Binding* lookUpValue(const Scope* scope, std::string_view name, Span use);

  // entries.cpp
  void takeOverTypes(const Declared& earlier);
  /// After this entry's own have been declared.
  void takeOverNames(const Declared& earlier);
  Node* echo(Node* value);

  // assertions.cpp
  void check(const ast::Assert& assertion, Span span, Nodes& out);
  /// For `assert left == right`: gives the condition, and where a failure is to show the sides, their lines in `shown`.
  Node* checkEquality(const ast::Comparison& equality, Span span, Nodes& statements, Nodes& shown);

  // foreign.cpp
  void declareForeign(const ast::Function& function);
  Type resolveForeignType(const ast::ExprPtr& written, Span otherwise);
  Variable* addressOfForeign(const ast::Function& function);
  Node* callForeign(const Signature& signature, Nodes values, Span span);

  // type_expressions.cpp
  Type resolveType(const ast::Expr& expr);
  Type resolveTypeName(const std::string& name, Span span);
  Type resolveContainerType(const ast::Index& index, Span span);
  /// A type can double with each line, and every phase walks types whole.
  Type requireModest(Type type, Span span);
  Type resolveRecordType(const std::vector<ast::Argument>& fields);
  Type containerOf(Kind kind, std::vector<Type> parts, Span span);

  // names.cpp
  Variable* declareVariable(const ast::Identifier& name, Type type, bool isMutable = false,
                            tree::Storage storage = tree::Storage::Local);
  void bind(const ast::Identifier& name, Binding binding);
  /// Binds an immutable name, to the very variable that `value` reads if that cannot change.
  void bindValue(const ast::Identifier& name, Node* value, Nodes& out);
  [[nodiscard]] static const Binding* lookUp(const Scope* scope, std::string_view name);
  /// The scope whose row has `name` as a column, unless a nearer variable hides it.
  [[nodiscard]] const Scope* scopeOfColumn(std::string_view name) const;
  Node* check(const ast::Name& name, Span span);
  Node* readVariable(Variable* variable, Span span);
  /// The literals that `value` is sure to equal, or null.
  [[nodiscard]] const Node* constantOf(const Node* value) const;
  /// The first read in `code`, or in what it calls, of a variable that was computed from a table; or null.
  [[nodiscard]] const Node* findResource(Node* code) const;
  void noteOrigin(const Variable* variable, Node* value);
  Node* unknownName(const std::string& name, Span span);
  /// How a message about a null refers to `value`.
  [[nodiscard]] std::string nameOf(const Node* value) const;
  /// False, with an error, unless the code here may change `place`.
  bool requireChangeable(Node* place);
  /// For a statement that does nothing but change a part of `variable`.
  void noteChange(const Variable* variable, Span statement);
  void reportLostChanges();

  // expressions.cpp
  /// Any expression, even a table or a call that gives nothing.
  Node* check(const ast::Expr& expr);
  /// One that can be stored.
  Node* checkValue(const ast::Expr& expr);
  Node* requireValue(Node* node);
  Node* checkCondition(const ast::Expr& expr);
  Node* asCondition(Node* value);
  Node* check(const ast::Literal& literal, Span span);
  Node* check(const ast::FormatString& format, Span span);
  Node* check(const ast::Field& field, Span span);
  Node* check(const ast::Index& index, Span span);
  Node* check(const ast::Slice& slice, Span span);
  Node* check(const ast::Conditional& conditional, Span span);
  Node* check(const ast::Lambda& lambda, Span span);
  Node* check(const ast::Nullable& nullable, Span span);
  Node* fieldOf(Node* record, const ast::Identifier& name, Span span);
  Node* fieldByIndex(Node* object, Node* index, Span span);
  Node* itemOf(Node* object, Node* index, Span span);
  /// `{value:spec}` in an f-string.
  Node* withFormat(Node* value, const std::string& spec);
  Node* concatenate(const Nodes& values, Span span);
  /// As it would be printed inside a list, where a string is in quotes.
  Node* quoted(Node* value);
  /// Converts all to their common type, which it gives.
  Type unify(Nodes& values, std::string_view what);

  // containers.cpp
  struct Item {
    std::string name;
    Node* value;
    /// The name was written here, and did not come with a spread record.
    bool isLabel = false;
  };
  Node* check(const ast::Tuple& tuple, Span span);
  Node* check(const ast::List& list, Span span);
  Node* check(const ast::Set& set, Span span);
  Node* check(const ast::Dict& dict, Span span);
  Node* check(const ast::Comprehension& comprehension, Span span);
  Node* checkItems(Kind kind, const std::vector<ast::ExprPtr>& items, Span span);
  Node* checkClauses(std::span<const ast::Comprehension::Clause> clauses, const std::function<Node*()>& innermost);
  /// Spreads each `*record`, which `statements` evaluates first.
  std::vector<Item> expand(std::span<const ast::Argument> arguments, Nodes& statements);
  /// A tuple as the list of its items; any other value itself.
  Node* asSequence(Node* value);
  Node* construct(Type record, const ast::Call& call, Span span);
  /// The fields of `wanted`, taken by name from `record`.
  Node* pick(Node* record, Type wanted, Span span);

  // operators.cpp
  Node* check(const ast::Unary& unary, Span span);
  Node* check(const ast::Binary& binary, Span span);
  Node* check(const ast::Comparison& comparison, Span span);
  Node* operate(ast::BinaryOp op, Node* left, Node* right, Span span);
  Node* coalesce(Node* left, Node* right, Span span);
  Node* compare(ast::CompareOp op, Node* left, Node* right, Span span);
  Node* checkMembership(Node* item, Node* container, Span span);
  Node* compareSets(tree::Relation relation, Nodes operands, Span span);
  bool requireOrdered(Type type, Span span);

  // calls.cpp
  Node* check(const ast::Call& call, Span span);
  /// The first argument, if what it is decides how the others are read; otherwise null.
  Node* checkReceiver(const ast::Call& call);
  [[nodiscard]] bool meansStep(const ast::Call& call, const Node* receiver);
  std::vector<Argument> checkArguments(const ast::Call& call, Node* receiver, Nodes& statements);
  Argument checkArgument(const ast::Expr& expr);
  /// Whether the argument names a function as well as a variable or a column, and is for a parameter that is called.
  [[nodiscard]] bool passesHiddenFunction(const ast::Call& call, const ast::Argument& argument);
  /// The script's own function of this name, which code in the library does not see, or else the library's.
  [[nodiscard]] std::vector<const ast::Function*> overloadsOf(const std::string& name, bool isInLibrary);
  /// Whether each overload that has a parameter for that argument of `call` calls it, or passes it on to be called.
  [[nodiscard]] bool takesFunction(const ast::Call& call, const ast::Argument& argument, bool isInLibrary,
                                   std::set<const ast::Parameter*>& seen);
  [[nodiscard]] bool callsParameter(const ast::Function& function, const ast::Parameter& parameter,
                                    std::set<const ast::Parameter*>& seen);
  [[nodiscard]] bool changesFirstArgument(const std::string& function);
  Node* callNamed(const ast::Identifier& name, const std::vector<Argument>& arguments, Span span);
  /// Null, with nothing reported, if no overload fits.
  Node* tryLibrary(const std::string& name, const Nodes& values, Span span);
  Node* tryOverloads(std::span<const ast::Function* const> overloads, const std::vector<Argument>& arguments,
                     Span span);
  Node* reportNoOverload(std::span<const ast::Function* const> overloads, const std::vector<Argument>& arguments,
                         Span span);
  Node* unknownFunction(const ast::Identifier& name);
  Node* callCallable(const Callable& callable, const std::vector<Argument>& arguments, Span span);
  [[nodiscard]] const ast::Function* ownFunction(std::string_view name) const;

  // builtins.cpp
  /// Null if `name` with these arguments is not one of the compiler's own functions.
  Node* tryBuiltin(const std::string& name, const std::vector<Argument>& arguments, Span span);
  Node* callPrint(const std::vector<Argument>& arguments, Span span);
  Node* callExtreme(bool isGreatest, Nodes values, Span span);
  Node* callExternal(const Match& match, Nodes values, Span span);
  Node* callIntrinsic(std::string_view name, Type result, Nodes values, Span span);

  // functions.cpp
  const Signature& signatureOf(const ast::Function& function);
  Node* apply(const Match& match, Span span);
  Node* callWithValues(const Match& match, Nodes values, Span span);
  Node* callInstance(const Match& match, Nodes values, Span span);
  Node* callInline(const Match& match, const Nodes& values, Span span);
  /// The frame for a function's body, with no scope of its own yet.
  Frame frameFor(const ast::Function& function, Span call);
  Node* checkFunctionBody(const ast::Function& function, Type declaredResult);
  /// Binds the type parameters, and gives the declared result type or null.
  Type bindTypeArguments(const Match& match);
  bool requireNotRecursive(const ast::Function& function, Span call);
  Node* refuseRecursion(const ast::Function& function, Span call);
  bool requireRoomToInline(Span call);
  /// For a call that changes `place`: reports it if the callee can also reach that by its own name.
  void requireExclusive(const Node* place, Node* call, const ast::Function& function);
  /// Says of errors from `first` on that they arose from this use of `function`.
  void attributeErrors(std::size_t first, const ast::Function& function, Span use);

  // statements.cpp
  Node* checkBody(const ast::Body& body);
  Nodes checkStatements(const std::vector<ast::Stmt>& statements);
  void check(const ast::Let& let, Span span, Nodes& out);
  void check(const ast::If& branch, Span span, Nodes& out);
  void check(const ast::For& loop, Span span, Nodes& out);
  void check(const ast::While& loop, Span span, Nodes& out);
  void check(const ast::Break& jump, Span span, Nodes& out);
  void check(const ast::Continue& jump, Span span, Nodes& out);
  void check(const ast::Return& exit, Span span, Nodes& out);
  void check(const ast::Evaluate& evaluate, Span span, Nodes& out);

  void bindPattern(const ast::Pattern& pattern, Node* value, bool isMutable, Nodes& out);
  /// `count` parts of a tuple or list, which `out` evaluates first.
  Nodes unpack(Node* value, std::size_t count, Span span, Nodes& out);
  /// A loop over `source`, whose body is checked in a scope with `pattern` bound.
  Node* checkLoop(const ast::Pattern& pattern, Node* source, const std::function<Node*()>& body);
  Node* checkLoopBody(const ast::Body& body, LoopExits& exits, Span loop);

  // params.cpp
  void check(const ast::Param& param, Span span, Nodes& out);

  // assignments.cpp
  void check(const ast::Assign& assign, Span span, Nodes& out);
  void assignTo(const ast::Expr& target, Node* value, Span statement, Nodes& out);
  Node* assignment(Node* place, Node* value, Span span);
  Node* checkPlace(const ast::Expr& target);
  Node* update(Node* place, ast::BinaryOp op, Node* value, Span span);

  // blocks.cpp
  struct Block {
    tree::Function* function;
    Type output;
  };
  /// The block that `expr` names, or null with an error.
  const ast::Function* findBlock(const ast::Expr& expr, bool wantsMapper);
  /// `(row)` or `(key, rows)`, for rows of type `input`. With `collects`, it returns a list of what it emits.
  Block checkBlock(const ast::Function& block, Type input, const std::vector<Type>& parameters, Span use,
                   bool collects = false);
  plan::Combiner checkCombiner(const ast::Expr& expr, const ast::Function& reducer, Type key, Type input);
  void check(const ast::Emit& emit, Span span, Nodes& out);
  Node* rowFromItems(const std::vector<Item>& items, Span span);
  Node* rowFromRecord(Node* record);

  // tables.cpp
  /// False, with an error, in code that runs for each row or that cannot be inlined into top-level code.
  bool requireTopLevel(Span use);
  Node* define(plan::Table* table, Span span, Nodes setup = {});
  plan::Table* addTable(decltype(plan::Table::step) step, plan::Table* input, Type row, Span span);
  void declareTable(const ast::Let& let, Node* table, Nodes& out);
  Node* readTable(const TableVariable& variable, Span span);
  void assignTable(const TableVariable& variable, const ast::Assign& assign, Span span, Nodes& out);
  void returnTable(Node* table, Span span, Nodes& out);
  /// The column that `value` names, if that is a string which no row goes into, or a tuple of those that such a list
  /// names; otherwise `value` itself.
  Node* asColumnExpression(Node* value, Variable* row);
  /// `row[name]`, where the name is none of the row's fixed columns.
  Node* checkOpenCell(Node* row, Node* name, Span span);

  struct Alias {
    const ast::TypeAlias* declaration;
    Type type = nullptr;
    bool isResolving = false;
  };
  using InstanceKey = std::tuple<const ast::Function*, std::vector<Type>, int>;

  const std::deque<Module>& modules_;
  const Setting& setting_;
  Library& library_;
  ColumnFinder& finder_;
  tree::Program& program_;
  plan::Plan& plan_;
  Diagnostics& diagnostics_;

  std::map<const SourceFile*, const Module*> modulesByFile_;
  std::map<std::string, const ast::Function*, std::less<>> functions_;
  std::map<std::string, Alias, std::less<>> aliases_;
  std::set<const ast::Function*> used_;
  /// The functions that were found to use tables, and so can only be inlined into top-level code.
  std::set<const ast::Function*> tableFunctions_;
  std::map<const ast::Function*, Signature> signatures_;
  std::map<InstanceKey, tree::Function*> instances_;
  std::map<const Variable*, Facts> facts_;
  /// Only for an editor.
  std::map<const Binding*, Span> declarations_;
  std::map<std::string, Imported, std::less<>> imported_;
  std::set<const ast::Stmt*> checkedImports_;
  std::deque<Diagnostic> importErrors_;
  /// What an imported `let` is to code that never runs, if nothing else has needed it.
  Binding unknownImport_;
  std::map<const ast::Function*, Variable*> foreignAddresses_;
  /// The job's statements so far, and those that come before them all.
  Nodes topLevel_;
  Nodes prologue_;
  Scope earlierGlobals_;
  Scope globals_{.parent = &earlierGlobals_};
  Frame frame_;
  std::size_t nodesBefore_ = program_.nodes.size();
  int regionCount_ = 0;
  int stepCount_ = 0;
  int callDepth_ = 0;
  int loopDepth_ = 0;
  bool hasMutableGlobals_ = false;
  bool isTooLarge_ = false;
  /// Code that never runs must not cause files to be sampled, or libraries to be loaded.
  bool isCheckingUnused_ = false;
};

}  // namespace millrace::check
