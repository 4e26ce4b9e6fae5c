// The tokens of Millrace. Every input lexes: what is wrong becomes a token too, and is explained later.
//
// compiler/syntax/scan.cpp drives this lexer and chooses its modes, and compiler/syntax/layout.cpp then settles
// what depends on a token's neighbours. compiler/syntax/tokens.h tests ranges of types, so keep each group together.
lexer grammar MillraceLexer;

tokens {
  // Names that are keywords only where they begin a declaration.
  Param, Type, Test, Mapper, Reducer, Combiner, Import, Extern,
  // A name or reserved word that starts an entry between `( )` and has `=` or `:` after it.
  Label,
  // The end of a statement: a line break, a `;`, or the place before a block's `}`.
  End,
  // Braces around statements, not around a set or a dict.
  BlockOpen, BlockClose,
  // A comma before a closing bracket.
  TrailingComma,
  // The parts of a FormatString that its own mode does not give.
  FormatOpen, FormatClose, HoleClose,
  // A token that is known to be wrong. No rule accepts it.
  Fault
}

// Reserved words, ending with those that are literals
Let      : 'let';
Var      : 'var';
Fn       : 'fn';
If       : 'if';
Else     : 'else';
For      : 'for';
In       : 'in';
While    : 'while';
Break    : 'break';
Continue : 'continue';
Return   : 'return';
Emit     : 'emit';
Assert   : 'assert';
And      : 'and';
Or       : 'or';
Not      : 'not';
Is       : 'is';
Null     : 'null';
True     : 'true';
False    : 'false';
Inf      : 'inf';
Nan      : 'nan';

LeftParen    : '(';
RightParen   : ')';
LeftBracket  : '[';
RightBracket : ']';
LeftBrace    : '{';
RightBrace   : '}';

Comma     : ',';
Colon     : ':';
Semicolon : ';';
At        : '@';
Question  : '?';
Tilde     : '~';
Dot       : '.';
Pipe      : '|>';
Arrow     : '->';
FatArrow  : '=>';
Assign    : '=';
Update    : ([-+*/%&|^] | '//' | '**' | '<<' | '>>') '=';

// Infix operators
Plus         : '+';
Minus        : '-';
Star         : '*';
Slash        : '/';
DoubleSlash  : '//';
Percent      : '%';
DoubleStar   : '**';
Ampersand    : '&';
Bar          : '|';
Caret        : '^';
ShiftLeft    : '<<';
ShiftRight   : '>>';
Coalesce     : '??';
Equal        : '==';
NotEqual     : '!=';
Less         : '<';
LessEqual    : '<=';
Greater      : '>';
GreaterEqual : '>=';

// Operands
Int
  : [1-9] ('_'? [0-9])*
  | '0' ('_'? '0')*
  | '0' [xX] ('_'? [0-9a-fA-F])+
  | '0' [oO] ('_'? [0-7])+
  | '0' [bB] ('_'? [01])+
  ;
// There is no `1.`, so that `1.max(n)` is a call.
Float           : Digits? '.' Digits Exponent? | Digits Exponent;
MalformedNumber : [0-9] (Letter | [0-9])*;

// Which characters past ASCII are letters is checked afterwards: `\p{L}` would cost milliseconds in every process.
Name         : Letter (Letter | [0-9])* | '`' ~[`\r\n]+ '`';
UnclosedName : '`' ~[`\r\n]* | '``';

String         : [rR]? Quoted;
FormatString   : FormatPrefix Quoted;
UnclosedString : ([rR] | FormatPrefix)? ('"' InDouble | '\'' InSingle | '"""' InTripleDouble | '\'\'\'' InTripleSingle);

Newline : '\r'? '\n';
Comment : '#' ~[\r\n]* -> channel(HIDDEN);
Space   : [ \t\f]+ -> skip;

// Operators of other languages, and any other character.
Foreign : '&&' | '||' | '++' | '===' | '!==' | '<>' | ':=' | '/*' | .;

fragment Letter   : [a-zA-Z_\u0080-\u{10FFFF}];
fragment Digits   : [0-9] ('_'? [0-9])*;
fragment Exponent : [eE] [+-]? Digits;

fragment FormatPrefix : [fF] [rR]? | [rR] [fF];
fragment Quoted
  : '"' InDouble '"'
  | '\'' InSingle '\''
  | '"""' InTripleDouble '"""'
  | '\'\'\'' InTripleSingle '\'\'\''
  ;
fragment InDouble       : (~["\\\r\n] | Escape)*;
fragment InSingle       : (~['\\\r\n] | Escape)*;
fragment InTripleDouble : ('"'? '"'? (~["\\] | Escape))*;
fragment InTripleSingle : ('\''? '\''? (~['\\] | Escape))*;
fragment Escape         : '\\' ('\r\n' | .);

// What stands between a FormatString's quotes is lexed again: its text in this mode, and its holes in the default one.
mode InFormatString;
FormatText : (~[{}] | '{{' | '}}')+;
HoleOpen   : '{';
LoneBrace  : '}';

// From the first colon that a hole has outside any brackets.
mode InFormatSpec;
FormatSpec : ':' ~[{}]*;
