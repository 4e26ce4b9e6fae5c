#pragma once

#include "compiler/check/checker.h"
#include "compiler/check/step_arguments.h"
#include "compiler/tree/inspect.h"
#include "runtime/formats/file_writer.h"

namespace millrace::check {

/// The numbers of some of a row's columns.
using ColumnList = std::vector<std::size_t>;

/// The columns of `row` that are in none of the lists, in order.
[[nodiscard]] ColumnList columnsBut(Type row, std::initializer_list<ColumnList> lists = {});

/// A row that is being put together.
struct NewRow {
  std::vector<tree::Node*> fields;
  std::vector<std::string> names;
  /// These run first.
  std::vector<tree::Node*> statements;

  NewRow& add(std::string name, tree::Node* value);
  /// Replaces the field of that name, or else adds one.
  void set(const std::string& name, tree::Node* value);
  NewRow& copy(const tree::Make& make, tree::Variable* row, const ColumnList& columns);
  NewRow& copy(const tree::Make& make, tree::Variable* row) { return copy(make, row, columnsBut(row->type)); }
  [[nodiscard]] tree::Node* emit(const tree::Make& make) const {
    return make.then(statements, make.emit(fields, names));
  }
};

/// Checks one use of a step. Most steps are lowered to mappers and reducers here, so that later phases know few kinds.
/// A method that gives a table gives null once an error has been reported, and takes null for its input likewise.
class StepChecker {
 public:
  using Node = tree::Node;
  using Nodes = std::vector<tree::Node*>;
  using Variable = tree::Variable;
  using Table = plan::Table;

  /// `input` is a Define, or null for a step that starts a pipeline.
  StepChecker(Checker& checker, Node* input, Span span);

  [[nodiscard]] static bool isStep(std::string_view name);
  [[nodiscard]] static bool isSource(std::string_view name);
  [[nodiscard]] static std::vector<std::string> names();
  /// `receiver` is the first argument, already checked, unless the step is a source.
  static Node* check(Checker& checker, const ast::Call& call, Node* receiver, Span span);

  /// For a table that is left as a statement.
  Node* showFirstRows();
  /// For one that is compared.
  Node* collectAll();
  Node* assignTo(const TableVariable& variable);

 private:
  /// Makes code from a row, whose columns are in scope meanwhile.
  using RowCode = std::function<Node*(Variable* row)>;

  // steps.cpp
  struct Info {
    std::string_view name;
    std::variant<Table* (StepChecker::*)(), Node* (StepChecker::*)()> check;
    bool isSource = false;
  };
  [[nodiscard]] static std::span<const Info> all();
  static Node* unknownStep(Checker& checker, const ast::Identifier& name);
  [[nodiscard]] const ast::Expr* given(std::string_view parameter) const { return (*arguments_)[parameter]; }
  [[nodiscard]] Span spanOf(std::string_view parameter) const {
    return given(parameter) == nullptr ? make_.span() : given(parameter)->span;
  }
  [[nodiscard]] bool hasFailed() const { return checker_.diagnostics_.size() != errorsBefore_; }
  /// Reports, and gives null.
  Table* refuse(Span span, std::string message, std::string hint = "");
  /// The argument of this name, as a value of the type of `otherwise`.
  Node* option(std::string_view name, Node* otherwise);
  /// An option that decides the step's columns, and so must be a constant.
  template <typename T>
  T constantOption(std::string_view name, Node* otherwise) {
    return *tree::constantIn<T>(requireConstant(option(name, otherwise), otherwise, code(name)));
  }
  const Node* requireConstant(const Node* value, const Node* otherwise, const std::string& what);
  /// Evaluates `value` as the step is written, for its blocks to read.
  Variable* addGlobal(Node* value);
  /// The same, as a node to clone for each use. A constant stays one.
  const Node* share(Node* value);
  void runNow(const std::string& primitive, Nodes arguments);
  Node* callLibrary(const std::string& name, const Nodes& values) {
    return checker_.tryLibrary(name, values, make_.span());
  }
  Table* checkOtherTable(const ast::Expr& expr);
  Table* addTable(decltype(Table::step) step, Table* input, Type row);
  /// For the body of a mapper or reducer that the step writes.
  Frame frameFor(tree::Function* block);
  /// A `var` of that body, which `statements` declares.
  Variable* addLocal(Node* value, Nodes& statements);
  tree::Function* defineRowFunction(const std::string& name, Type row, const RowCode& body);
  /// Of the rows that the step's `block` emits.
  Table* addBlockStep(decltype(Table::step) step, Table* input, const tree::Function& block);
  Table* addMapper(Table* input, tree::Function* mapper, bool isOneToOne = false);
  Table* addMap(Table* input, const std::string& name, const RowCode& body);
  /// A step that makes one row of each.
  Table* addProjection(Table* input, const std::string& name, const std::function<void(Variable* row, NewRow&)>& build);
  Table* appendColumn(Table* input, const std::string& name, const RowCode& value);
  Table* dropLastColumn(Table* input);
  /// `input` with the columns of `row`, which it must have by name. `whose` says what has those.
  Table* convertRows(Table* input, Type row, const std::string& whose);
  Table* addReduce(Table* input, plan::Reduce step, const std::string& name,
                   const std::function<Node*(Variable* key, Variable* rows)>& body);

  // columns.cpp
  ColumnList checkColumns(const ast::Expr& expr, Type row);
  /// The columns of the input that a parameter lists, or `otherwise` if it is not given.
  ColumnList columnsOption(std::string_view parameter, ColumnList otherwise = {});
  /// For a step whose arguments all list columns.
  ColumnList checkAllColumns();
  std::vector<std::string> columnNamesIn(const ast::Expr& expr, Type row);
  /// For a bare name. None if it is a variable that holds the names.
  std::optional<std::vector<std::string>> columnsMeantBy(const std::string& name, const ast::Expr& expr, Type row);
  std::vector<plan::SortColumn> checkSortColumns(const ast::Expr* sort, Type row);
  bool requireKeys(Type row, const ColumnList& columns, Span span);
  /// False, with an error about `what`, if the row has open columns.
  bool requireFixed(Type row, const std::string& what);
  /// The items of a constant list, or the one constant.
  std::vector<const Node*> checkConstants(const ast::Expr& expr, const std::string& what);
  Node* checkNewColumn(const ast::Argument& argument);
  Node* checkColumnValue(const ast::Expr& expr);
  /// The same, where a lone string names a column.
  Node* checkColumnExpression(const ast::Expr& expr, Variable* row);

  // block_steps.cpp
  Table* map();
  Table* reduce();
  Table* mapReduce();
  Table* addOwnMapper(Table* input, const ast::Expr& mapper);
  Table* addOwnReducer(Table* input, const ast::Expr* reducer);

  // row_steps.cpp
  Table* filter();
  Table* select();
  Table* derive();
  Table* drop();
  Table* rename();
  Table* explode();

  // aggregate_steps.cpp
  Table* aggregate();
  Table* distinct();
  /// The first or last row of each key, where the key first appears.
  Table* keepOnePerKey(Table* input, const ColumnList& group, bool keepsLast);
  Table* addAggregate(Table* input, const ColumnList& group, const std::function<void(Aggregation&, NewRow&)>& build);

  // order_steps.cpp
  Table* sort();
  Table* limit();
  Table* sample();
  Table* reshuffle();

  // join_steps.cpp
  struct JoinKeys {
    ColumnList left;
    ColumnList right;
    std::vector<Type> types;
  };
  Table* unite();
  Table* addUnion(Table* first, Table* second);
  Table* join();
  Table* bloomFilter();
  std::optional<rt::JoinKind> checkJoinKind();
  JoinKeys checkJoinKeys(Type right);
  Table* addJoinKey(Table* side, const ColumnList& columns, const std::vector<Type>& keyTypes);
  Table* nameJoinedColumns(Table* joined, Type right, const JoinKeys& keys);

  // open_columns.cpp
  /// Declares a run of open columns, with any `fill_value`, and gives its field's name.
  std::string addOpenColumns(Node* names, Type type);
  /// Null if there is none. It is evaluated once, however often this is called.
  Node* fillValue();
  /// Has the job stop if `row` gains a column that is named as one of its open ones.
  void requireNoClash(Type input, Type row);
  /// The type of cells that hold values of `type` or the `fill_value`.
  Type filledType(Type type);
  /// `keys=`, as text.
  std::optional<std::vector<std::string>> checkKeys();
  /// A string or a scalar, or null if the text is none.
  Node* parseText(Node* text, Type type);
  Node* listOfStrings(const std::vector<std::string>& strings);
  /// Makes the open columns of some fields ordinary ones, given their names.
  Table* closeColumns(Table* input, const std::map<std::string, std::vector<std::string>>& names);
  /// Runs `body` on the name and value of a column, or of each open column that the field stands for.
  Node* forEachCell(Variable* row, std::size_t column, bool withNulls,
                    const std::function<Node*(Node* name, Node* value)>& body);

  // pivot_steps.cpp
  struct AggregateName {
    std::string function;
    std::optional<double> parameter;
    std::string label;
    Span span;
  };
  Table* glanceAt(Table* input, const ColumnList& columns);
  Table* pivotTable();
  Table* pivot();
  Table* melt();
  std::vector<AggregateName> checkAggregateNames();
  /// Listed keys as the labels that keys of `type` get, so that `2` finds `2.0`.
  Node* labelsOfListed(const std::vector<std::string>& keys, Type type);
  Table* spread(Table* cells, std::size_t rowCount, std::size_t keyCount, const std::vector<std::string>& suffixes);

  // key_value_steps.cpp
  Table* extractKv();
  Table* toKv();
  std::pair<const Node*, const Node*> checkDelimiters();
  Node* findKeys(const ColumnList& columns, const Node* keyDelimiter, const Node* itemDelimiter);

  // writing.cpp
  /// What runs before the totals are written, and those.
  struct UpdateSteps {
    Nodes statements;
    Table* totals;
  };
  UpdateSteps addToOldRows(rt::WriteMode mode, const ColumnList& key, const ColumnList& partition,
                           const tree::Options& output);
  Node* write();
  rt::WriteMode checkMode();
  Table* addPartitioning(Table* input, const ColumnList& columns);
  /// Rows of the output, or of the tables beside it.
  Table* addOldRows(const tree::Options& output, Type row);

  // roll_up.cpp
  void checkBatch(tree::Options& options);
  UpdateSteps addRollUp(const ColumnList& key, tree::Options& options);
  Table* addOwnCombining(Table* input, const ColumnList& key, bool isChecked);
  Node* writeShare(Table* rows, bool areRests);
  /// Each row has a last column that says whether it is a rest.
  Table* addSettling(Table* rows, const ColumnList& key, const std::map<std::size_t, Variable*>& areSums);

  // reading.cpp
  Table* read();
  Table* readLines();
  ReadArguments checkReadArguments();
  Node* checkStringList(std::string_view parameter, const std::string& what);
  Type checkFileColumns(const ast::Expr& columns);
  Type addFileColumn(Type row, const ReadArguments& read);
  Table* addFiles(plan::ReadFiles step, Type row, const ReadArguments& read);

  // sources_and_sinks.cpp
  Table* table();

  Node* show();
  Node* collect();
  Node* gatherRows();
  Node* toList() { return toContainer(Kind::List); }
  Node* toSet() { return toContainer(Kind::Set); }
  Node* toDict() { return toContainer(Kind::Dict); }
  /// Any aggregate, of the whole table.
  Node* total();
  Node* toContainer(Kind kind);
  Node* showRows(Node* count);
  plan::Sink& addSink(plan::Sink::Kind kind, Table* input);
  /// Computes the table now, and gives what `use` makes of its stored rows, which are then freed.
  Node* withStoredRows(Table* input, const std::function<Node*(plan::Sink&)>& use);
  /// A list, set or dict with an entry made from each row, as tree::Gather describes.
  Node* gather(Table* input, Type container, const std::function<Node*(Variable* row)>& entry);

  Checker& checker_;
  tree::Make make_;
  Table* input_;
  Step step_;
  Temporarily<Step*> entered_;
  std::size_t errorsBefore_;
  StepArguments* arguments_ = nullptr;
  const Node* fill_ = nullptr;
};

}  // namespace millrace::check
