// The syntax of Millrace.
//
// Keep it LL(1). ANTLR then decides everything with a test of the next token, and never runs its adaptive
// prediction, which starts cold in every process. That is why each level of precedence is a rule, why some forms are
// wider here than in the language (a lambda's parameters, an assignment's target, a declaration in a block: the tree
// builder narrows them, with better messages), and why MillraceLexer.g4 has tokens such as Label and TrailingComma.
parser grammar MillraceParser;

options { tokenVocab = MillraceLexer; }

script : statement* EOF;
block  : BlockOpen statement* BlockClose;

// After an error, parsing goes on behind the End of the statement that held it.
statement
  : ( function | typeAlias | importFile | test | param
    | binding | ifElse | forLoop | whileLoop | jump | emit | assertion | assignmentOrValue
    ) End
  ;

// Declarations

function   : annotation* (kind=Extern Fn signature | kind=(Fn | Mapper | Reducer | Combiner) signature block);
annotation : At Name arguments? End?;
signature  : Name typeParameters? parameters (Arrow type)?;

typeParameters : LeftBracket Name (Comma Name)* TrailingComma? RightBracket;
parameters     : LeftParen (parameter (Comma parameter)* TrailingComma?)? RightParen;
parameter      : Var? name=(Name | Label) (Colon type)? (Assign expression)?;

typeAlias  : Type Name Assign type;
importFile : Import String;
test       : Test String block;
param      : Param Name (Colon type)? (Assign expression)?;

// Statements

binding           : (Let | Var) patterns (Colon type)? Assign expressions;
ifElse            : If expression block (Else (ifElse | block))?;
forLoop           : For patterns In expression block;
whileLoop         : While expression block;
jump              : Break | Continue | Return expressions?;
emit              : Emit emitted (Comma emitted)*;
emitted           : Star? expression;
assertion         : Assert expression (Comma expression)?;
assignmentOrValue : target=expressions (op=(Assign | Update) value=expressions)?;

patterns : pattern (Comma pattern)* TrailingComma?;
pattern  : Name | LeftParen patterns RightParen;

// Expressions, from the loosest binding to the tightest

// An argument may be a type or a value, so the two share their syntax.
type        : expression;
expressions : expression (Comma expression)*;

expression  : disjunction (If disjunction Else expression | FatArrow expression)?;
disjunction : conjunction (Or conjunction)*;
conjunction : inversion (And inversion)*;
inversion   : Not inversion | comparison;
comparison  : nullTest (comparator nullTest)*;
comparator  : Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual | In | Not In;
nullTest    : bitOr (Coalesce bitOr | Is Not? Null)*;
bitOr       : bitXor (Bar bitXor)*;
bitXor      : bitAnd (Caret bitAnd)*;
bitAnd      : shift (Ampersand shift)*;
shift       : sum ((ShiftLeft | ShiftRight) sum)*;
sum         : product ((Plus | Minus) product)*;
product     : factor ((Star | Slash | DoubleSlash | Percent) factor)*;
factor      : (Plus | Minus | Tilde) factor | atom suffix* (DoubleStar factor)?;

suffix    : Dot Name arguments? | Pipe Name arguments | LeftBracket subscript RightBracket | Question;
subscript : expression (slice | (Comma expression)+ TrailingComma? | TrailingComma)? | slice;
slice     : Colon upper=expression? (Colon step=expression?)?;

atom
  : Name arguments?
  | Int | Float | Inf | Nan | String | True | False | Null
  | formatString
  | arguments  // A tuple, a record, or parentheses that group.
  | LeftBracket items? RightBracket
  | LeftBrace items? RightBrace
  ;

arguments : LeftParen (argument (Comma argument)* TrailingComma?)? RightParen;
argument  : Label (Assign expression | Colon type) | Star expression | expression clause*;

items  : item (clause+ | (Comma item)+)? TrailingComma?;
item   : expression (Colon expression)?;
clause : For patterns In disjunction (If disjunction)*;

formatString : FormatOpen (FormatText | hole)* FormatClose;
hole         : HoleOpen expression FormatSpec? HoleClose;
