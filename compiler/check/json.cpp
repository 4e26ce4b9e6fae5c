#include "compiler/check/json.h"

#include <algorithm>
#include <format>
#include <map>

#include "compiler/tree/make.h"
#include "runtime/json/tokens.h"

namespace millrace::check {

using namespace tree;

namespace {

using Nodes = std::vector<Node*>;

std::string expectationOf(Type type) {
  if (type->is(Kind::Bool)) return "true or false";
  if (type->is(Kind::Int)) return "a whole number that fits `int`";
  if (type->isNumeric()) return std::format("a number that fits `{}`", types::spell(type));
  if (type->isTime()) return std::format("a string that spells a {}", types::spell(type));
  if (type->is(Kind::String)) return "a string";
  if (type->isTuple()) return std::format("an array of length {}", type->parts.size());
  return type->is(Kind::List) || type->is(Kind::Set) ? "an array" : "an object";
}

std::int64_t keyCode(std::string name) {
  const auto size = static_cast<std::uint32_t>(name.size());
  name.append(rt::kPadding, '\0');
  return rt::rt_json_key_code({.data = name.data(), .size = size, .ownerOffset = 0});
}

/// The functions of one parser. Each is `read(var result: T, text: string, start: int) -> int`, which replaces `result`
/// with the value at `start`, and gives the offset of the next token or a failure (see runtime/json/failure.h).
/// A record must be Zero to begin with. After a failure `result` is still a value, and its scope frees what was read.
class Parser {
 public:
  explicit Parser(Make make) : make_(make) {}

  [[nodiscard]] const Make& make() const { return make_; }
  [[nodiscard]] const std::string& expectations() const { return expectations_; }

  Node* read(Node* place, Variable* text, Node* start);

  /// Reads from the start of `text`. It has succeeded if it gives size(text).
  Node* readWhole(Node* place, Variable* text) {
    return read(place, text, make_.primitive("rt_json_spaces", types::integer(), {make_.read(text), make_.integer(0)}));
  }
  [[nodiscard]] Node* isShortOfEnd(Node* offset, Variable* text) const {
    Node* size = make_.primitive("rt_str_byte_size", types::integer(), {make_.read(text)});
    return make_.compare(Relation::NotEqual, offset, size);
  }

  Node* failure(Node* at, const std::string& expected) {
    const auto [entry, isNew] = numbers_.emplace(expected, std::ssize(numbers_));
    if (isNew) expectations_ += expected + '\0';
    return make_.primitive("rt_json_failure", types::integer(), {at, make_.integer(entry->second)});
  }

 private:
  Make make_;
  std::map<Type, Function*> functions_;
  std::map<std::string, std::int64_t> numbers_;
  std::string expectations_;
};

/// Notes which of a record's fields have been seen, a bit each, so that a wide record keeps few values alive in its
/// loop.
class RequiredFields {
 public:
  explicit RequiredFields(Make make) : make_(make) {}

  /// Gives the statement that marks one more field as seen.
  Node* add(Node* ifMissing) {
    constexpr std::size_t kBits = 63;
    if (words_.empty() || words_.back().checks.size() == kBits)
      words_.push_back({.unseen = make_.variable("", types::integer(), true)});
    Word& word = words_.back();
    const std::int64_t bit = std::int64_t{1} << word.checks.size();
    word.all |= bit;
    word.checks.push_back(make_.when(hasAny(word, bit), ifMissing));
    return make_.assign(make_.read(word.unseen), masked(word, ~bit));
  }

  /// `members`, which marks the fields, and then the checks.
  [[nodiscard]] Node* around(Node* members) const {
    Nodes statements;
    for (const Word& word : words_) statements.push_back(make_.let(word.unseen, make_.integer(word.all)));
    statements.push_back(members);
    for (const Word& word : words_) statements.push_back(make_.when(hasAny(word, word.all), make_.block(word.checks)));
    return make_.block(std::move(statements));
  }

 private:
  struct Word {
    Variable* unseen;
    std::int64_t all = 0;
    Nodes checks;
  };

  [[nodiscard]] Node* masked(const Word& word, std::int64_t bits) const {
    return make_.node(Arithmetic{Arithmetic::Kind::BitAnd}, types::integer(),
                      {make_.read(word.unseen), make_.integer(bits)});
  }
  [[nodiscard]] Node* hasAny(const Word& word, std::int64_t bits) const {
    return make_.compare(Relation::NotEqual, masked(word, bits), make_.integer(0));
  }

  Make make_;
  std::vector<Word> words_;
};

/// Writes the function that reads one type.
class Reader {
 public:
  Reader(Parser& parser, Type type) : parser_(parser), make_(parser.make()), type_(type) {}

  Function* build() {
    Function* function = make_.function("read_json", {result_, text_, start_});
    function->result = types::integer();
    Node* body = make_.block({make_.let(at_, make_.read(start_)), value(), leave(at())});
    function->body = make_.node(Labelled{exit_}, types::integer(), {body});
    return function;
  }

 private:
  // Statements that read a value, and move `at_` past it.

  Node* value() {
    if (type_->is(Kind::Optional)) return optional();
    if (type_->is(Kind::Bool)) return boolean();
    if (type_->is(Kind::String)) return string(result());
    if (type_->isNumeric()) return number();
    if (type_->isTime()) return time();
    if (type_->isTuple()) return tuple();
    if (type_->is(Kind::Record)) return record();
    return make_.block({clear(result()), type_->is(Kind::Dict) ? dict() : sequence()});
  }

  Node* optional() {
    return make_.block({word("null", make_.zero(type_)), make_.assign(result(), make_.wrap(make_.zero(type_->item()))),
                        moveTo(read(make_.unwrap(result())))});
  }

  Node* boolean() {
    return make_.block({word("true", make_.boolean(true)), word("false", make_.boolean(false)), fail()});
  }

  /// Ends the function with `meaning` if the word is there.
  Node* word(std::string spelling, Node* meaning) {
    Variable* next = make_.variable("", types::integer());
    Node* found = make_.block({make_.assign(result(), meaning), leave(make_.read(next))});
    return make_.block({make_.let(next, step("rt_json_word", {at(), make_.string(std::move(spelling))})),
                        make_.when(make_.negation(hasFailed(next)), found)});
  }

  Node* string(Node* place, std::string symbol = "rt_json_string") {
    const Primitive primitive{.symbol = std::move(symbol), .changesFirst = true};
    return make_.block({moveTo(make_.node(primitive, types::integer(), {place, make_.read(text_), at()})),
                        make_.when(hasFailed(at_), fail())});
  }

  Node* number() {
    Node* digits = make_.primitive("rt_str_between", types::string(), {make_.read(text_), make_.read(start_), at()});
    return make_.block({moveTo(step("rt_json_number_end", {at()})), make_.when(hasFailed(at_), fail()),
                        make_.assign(result(), scalarFrom(digits, type_, fail())),
                        moveTo(step("rt_json_spaces", {at()}))});
  }

  Node* time() {
    Variable* spelling = local(types::string());
    return make_.block({declare(spelling), string(make_.read(spelling)),
                        make_.assign(result(), scalarFrom(make_.read(spelling), type_, fail()))});
  }

  Node* tuple() {
    Nodes statements{take('['), make_.when(is(']'), fail())};
    for (std::size_t i = 0; i < type_->parts.size(); ++i) {
      if (i != 0) statements.push_back(take(','));
      statements.insert(statements.end(), {prepareField(i), item(make_.field(result(), i))});
    }
    statements.push_back(take(']'));
    return make_.block(std::move(statements));
  }

  Node* sequence() {
    Variable* next = local(type_->item());
    const auto add = type_->is(Kind::List) ? Intrinsic::Kind::ListPush : Intrinsic::Kind::SetAdd;
    return between(
        '[', ']',
        {declare(next), item(make_.read(next)), make_.statement(Intrinsic{add}, {result(), make_.read(next)})});
  }

  Node* item(Node* place) { return make_.block({moveTo(read(place)), make_.when(hasFailed(at_), leave(at()))}); }

  /// A key that comes again finds its field filled.
  Node* prepareField(std::size_t index) {
    return type_->parts[index]->is(Kind::Record) ? clear(make_.field(result(), index)) : make_.nothing();
  }

  Node* record() {
    Variable* key = local(types::string());
    Variable* number = local(types::integer());
    Variable* outcome = local(types::integer());
    RequiredFields required(make_);
    std::map<std::int64_t, Nodes> fieldsByCode;
    for (std::size_t i = 0; i < type_->parts.size(); ++i) {
      const std::string& name = type_->names[i];
      Nodes steps{prepareField(i), make_.assign(make_.read(number), make_.integer(static_cast<std::int64_t>(i))),
                  make_.assign(make_.read(outcome), read(make_.field(result(), i)))};
      if (!type_->parts[i]->is(Kind::Optional))
        steps.push_back(required.add(fail(std::format("an object with the field `{}`", name))));
      Node* field = make_.block(std::move(steps));
      if (name.size() > rt::json::kExactKeyBytes) field = make_.when(equal(make_.read(key), make_.string(name)), field);
      fieldsByCode[keyCode(name)].push_back(field);
    }
    Node* isKnown = make_.compare(Relation::GreaterEqual, make_.read(number), make_.integer(0));
    Node* members = object({declare(key), string(make_.read(key), "rt_json_key"), make_.let(number, make_.integer(-1)),
                            make_.let(outcome, make_.integer(rt::json::kNoToken)), dispatch(key, fieldsByCode),
                            make_.when(isKnown, logMember(make_.read(number), outcome)), passMember(outcome)});
    return required.around(members);
  }

  /// LLVM makes a switch of this chain.
  Node* dispatch(Variable* key, const std::map<std::int64_t, Nodes>& actionsByCode) {
    Variable* code = make_.variable("", types::integer());
    Node* chain = make_.nothing();
    for (const auto& [constant, actions] : actionsByCode)
      chain = make_.choose(equal(make_.read(code), make_.integer(constant)), make_.block(actions), chain);
    return make_.block(
        {make_.let(code, make_.primitive("rt_json_key_code", types::integer(), {make_.read(key)})), chain});
  }

  Node* dict() {
    Variable* keyStart = local(types::integer());
    Variable* spelling = local(types::string());
    Variable* key = make_.variable("", type_->item());
    Variable* entry = local(type_->parts[1]);
    Variable* outcome = make_.variable("", types::integer());
    Node* badKey =
        leave(parser_.failure(make_.read(keyStart), std::format("a key that fits `{}`", types::spell(key->type))));
    Node* place = make_.node(Item{}, entry->type, {result(), make_.read(key)});
    Node* number = make_.node(Intrinsic{Intrinsic::Kind::DictFind}, types::integer(), {result(), make_.read(key)});
    return object({make_.let(keyStart, at()), declare(spelling), string(make_.read(spelling)), take(':'),
                   make_.let(key, keyFrom(spelling, key->type, badKey)), declare(entry),
                   make_.let(outcome, read(make_.read(entry))), make_.assign(place, make_.read(entry)),
                   logMember(number, outcome), passMember(outcome)});
  }

  Node* object(Nodes member) {
    Variable* failure = make_.variable("", types::integer());
    Node* check = make_.block(
        {make_.let(failure, make_.primitive("rt_json_logged_failure", types::integer(), {make_.read(log_)})),
         make_.when(hasFailed(failure), leave(make_.read(failure)))});
    return make_.block({declare(log_), between('{', '}', std::move(member)), make_.when(isLogging(), check)});
  }

  Node* logMember(Node* number, Variable* outcome) {
    const Primitive primitive{.symbol = "rt_json_log_member", .changesFirst = true};
    return make_.when(make_.either(hasFailed(outcome), isLogging()),
                      make_.statement(primitive, {make_.read(log_), number, make_.read(outcome)}));
  }

  /// A value that was not read is skipped.
  Node* passMember(Variable* outcome) {
    return moveTo(make_.choose(hasFailed(outcome), step("rt_json_skip", {at()}), make_.read(outcome)));
  }

  /// A key of any type is a string that holds what `string(key)` gives.
  Node* keyFrom(Variable* spelling, Type type, Node* otherwise) {
    if (type->is(Kind::String)) return make_.read(spelling);
    if (type->isScalar()) return scalarFrom(make_.read(spelling), type, otherwise);
    if (type->is(Kind::Optional)) {
      Node* present = make_.wrap(keyFrom(spelling, type->item(), otherwise));
      if (type->item()->is(Kind::String)) return present;
      return make_.choose(equal(make_.read(spelling), make_.string("null")), make_.zero(type), present);
    }
    Variable* key = local(type);
    Node* isBad = parser_.isShortOfEnd(parser_.readWhole(make_.read(key), spelling), spelling);
    return make_.then({declare(key), make_.when(isBad, otherwise)}, make_.read(key));
  }

  Node* scalarFrom(Node* spelling, Type type, Node* otherwise) {
    return make_.node(Coalesce{}, type, {make_.parse(spelling, type), otherwise});
  }

  /// Runs `each` for what lies between the commas. If it leaves a failure in `at_`, no bracket is found there.
  Node* between(char opener, char closer, Nodes each) {
    const Label end = make_.label();
    each.push_back(make_.choose(is(','), pass(), make_.leave(end, make_.nothing())));
    Node* loop =
        make_.statement(Labelled{end}, {make_.statement(Loop{.mayNeverEnd = false}, {make_.block(std::move(each))})});
    return make_.block({take(opener), make_.choose(is(closer), make_.nothing(), loop), take(closer)});
  }

  Node* take(char byte) { return make_.choose(is(byte), pass(), fail()); }
  Node* pass() { return moveTo(step("rt_json_pass", {at()})); }
  Node* fail() { return fail(expectationOf(type_)); }
  Node* fail(const std::string& expected) { return leave(parser_.failure(make_.read(start_), expected)); }
  Node* clear(Node* place) { return make_.assign(place, make_.zero(place->type)); }
  Node* leave(Node* outcome) { return make_.leave(exit_, outcome); }
  Node* moveTo(Node* offset) { return make_.assign(at(), offset); }
  Node* declare(Variable* variable) { return make_.let(variable, make_.zero(variable->type)); }

  // Expressions.

  Node* at() { return make_.read(at_); }
  Node* result() { return make_.read(result_); }
  Node* read(Node* place) { return parser_.read(place, text_, at()); }
  Node* isLogging() {
    return make_.negation(
        equal(make_.primitive("rt_str_byte_size", types::integer(), {make_.read(log_)}), make_.integer(0)));
  }
  Node* is(char byte) { return step("rt_json_is", {at(), make_.integer(byte)}, types::boolean()); }
  Node* equal(Node* left, Node* right) { return make_.compare(Relation::Equal, left, right); }
  Node* hasFailed(Variable* outcome) { return make_.compare(Relation::Less, make_.read(outcome), make_.integer(0)); }
  Node* step(std::string symbol, Nodes arguments, Type type = types::integer()) {
    arguments.insert(arguments.begin(), make_.read(text_));
    return make_.primitive(std::move(symbol), type, std::move(arguments));
  }
  Variable* local(Type type) { return make_.variable("", type, true); }

  Parser& parser_;
  Make make_;
  Type type_;
  Label exit_ = make_.label();
  Variable* result_ = make_.variable("", type_, true, Storage::Reference);
  Variable* text_ = make_.variable("", types::string());
  Variable* start_ = make_.variable("", types::integer());
  Variable* at_ = local(types::integer());
  /// Of an object's members: see rt_json_log_member.
  Variable* log_ = local(types::string());
};

Node* Parser::read(Node* place, Variable* text, Node* start) {
  Function*& function = functions_[place->type];
  if (function == nullptr) function = Reader(*this, place->type).build();
  return make_.node(Call{function}, types::integer(), {place, make_.read(text), start});
}

Function* documentParser(const Make& make, Type type, bool givesNull) {
  Parser parser(make);
  Variable* text = make.variable("", types::string());
  Variable* value = make.variable("", type, true);
  Variable* outcome = make.variable("", types::integer());
  Nodes statements{make.let(value, make.zero(type)), make.let(outcome, parser.readWhole(make.read(value), text))};
  Node* success = givesNull ? make.wrap(make.read(value)) : make.read(value);
  Node* failure = givesNull ? make.zero(success->type)
                            : make.primitive("rt_json_raise", types::never(),
                                             {make.read(text), make.read(outcome), make.string(parser.expectations())});
  Function* function = make.function("parse_json", {text});
  function->result = success->type;
  function->body =
      make.then(std::move(statements), make.choose(parser.isShortOfEnd(make.read(outcome), text), failure, success));
  return function;
}

}  // namespace

bool canParseJson(Type type) {
  if (type->isScalar() || type->is(Kind::String)) return true;
  const bool hasParts = type->is(Kind::Optional) || type->is(Kind::Record) || type->isContainer();
  return hasParts && std::ranges::none_of(type->names, types::isOpen) && std::ranges::all_of(type->parts, canParseJson);
}

Node* parseJson(Program& program, Span span, Node* text, Type type, bool givesNull) {
  const Make make(program, span);
  Function* function = documentParser(make, type, givesNull);
  return make.unlessNull(
      {text}, [&](Nodes present) { return make.node(Call{function}, function->result, std::move(present)); });
}

}  // namespace millrace::check
