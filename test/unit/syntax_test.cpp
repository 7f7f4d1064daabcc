// The .ir parser and printer.
#include "ast/ir/parser.h"
#include "ast/ir/printer.h"
#include "ast/support/limits.h"
#include "ast/support/parallel.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <random>

using namespace kc;
using namespace kc::surface;

namespace {

struct Parsed {
  explicit Parsed(const std::string &text) {
    const SourceFile *file =
        context.sources.add("t.ir", llvm::MemoryBuffer::getMemBufferCopy(text));
    runOnLargeStack([&] { program.modules = ir::parse(*file, context, program.arenas); });
  }
  const Decl &decl(size_t index = 0) const { return *program.modules.at(0).decls.at(index); }
  std::string errors() const {
    std::string text;
    for (const Diagnostic &error : context.diagnostics.sorted())
      text += fmt::format("{} {} [{}]\n", context.sources.describe(error.range).substr(5),
                          error.message, nameOf(error.kind));
    return text;
  }

  Context context;
  Program program;
};

std::string function(const std::string &body) { return "module M\nfn f(): unit =\n" + body; }

std::string repeated(const std::string &piece, size_t count) {
  std::string text;
  while (count-- > 0)
    text += piece;
  return text;
}

/// The grouping of operators, made plain.
std::string shapeOf(const Expr &expr) {
  if (const auto *binary = expr.dynCast<Binary>())
    return fmt::format("({} {} {})", shapeOf(*binary->lhs), nameOf(binary->op),
                       shapeOf(*binary->rhs));
  if (const auto *unary = expr.dynCast<Unary>())
    return fmt::format("({}{})", nameOf(unary->op), shapeOf(*unary->operand));
  if (const auto *cast = expr.dynCast<Cast>())
    return fmt::format("({} as {})", shapeOf(*cast->operand), ir::print(*cast->type));
  if (const auto *literal = expr.dynCast<Integer>())
    return fmt::format("{}{}", literal->negative ? "-" : "", literal->magnitude());
  if (const auto *quantifier = expr.dynCast<Quantifier>())
    return fmt::format("(forall k in 0 .. 1 : {})", shapeOf(*quantifier->body));
  return expr.as<Name>().name.str();
}

std::string shapeOf(const std::string &text) {
  const Parsed parsed(function(text));
  return parsed.errors().empty() ? shapeOf(*parsed.decl().body) : parsed.errors();
}

/// In the form that shapeOf gives.
std::string randomFormula(std::mt19937 &random, unsigned depth) {
  const auto part = [&] { return randomFormula(random, depth - 1); };
  switch (random() % (depth == 0 ? 3 : 12)) {
  case 0: return "x";
  case 1: return "-1";
  case 2: return "2";
  case 3: return fmt::format("({} as {})", part(), random() % 2 ? "t" : "t<u8>");
  case 4: return fmt::format("({}{})", random() % 2 ? "!" : "~", part());
  case 5: return fmt::format("(forall k in 0 .. 1 : {})", part());
  default:
    const auto op = static_cast<Operator>(random() % static_cast<unsigned>(Operator::Negate));
    return fmt::format("({} {} {})", part(), nameOf(op), part());
  }
}

} // namespace

TEST_CASE("operators group as the reference says") {
  CHECK(shapeOf("a ==> b ==> c || d && e") == "(a ==> (b ==> (c || (d && e))))");
  CHECK(shapeOf("a == b | c ^ d & e << f + g * h") ==
        "(a == (b | (c ^ (d & (e << (f + (g * h)))))))");
  CHECK(shapeOf("a - b -% c >> 1 >= 2") == "((((a - b) -% c) >> 1) >= 2)");
  CHECK(shapeOf("~a as u32 * -1 -1") == "((((~a) as u32) * -1) - 1)");
  CHECK(shapeOf("-(1)") == "(-1)");
  CHECK(shapeOf("a as word < b && c > d") == "(((a as word) < b) && (c > d))");
  CHECK(shapeOf("a as buf<buf<u8>>== b") == "((a as buf<buf<u8>>) == b)");
  CHECK(shapeOf("a && forall k in 0 .. n : b || c") == "(a && (forall k in 0 .. 1 : (b || c)))");
  CHECK(shapeOf("0xffff_ffff_ffff_ffff_ffu128") == "4722366482869645213695");
}

TEST_CASE("printing keeps the grouping of any formula") {
  std::mt19937 random(1);
  for (int i = 0; i < 300; ++i) {
    const std::string shape = randomFormula(random, 4);
    const Parsed again(ir::print(Parsed(function(shape)).program));
    REQUIRE(again.errors() == "");
    CHECK(shapeOf(*again.decl().body) == shape);
  }
}

TEST_CASE("every form prints as it was read") {
  const std::string text = R"(@extracted module A.#`b c`

/// First.
///
///  Indented.
@inline @name("c\"\n\001")
private fn `if`<t>(_: t, `a``b`: fn(u8, (i8, any)) -> array<ref<t>, 2>): `u8`
  requires valid(p[0 : n], 1) ==> exists k in 0 .. n : old(p[k]) == -1.5e-3f32
  modifies none
  modifies p, q->end
  separate
=
  let mutable (x, _ { end = #`nil`, `F` = B.Some(-0x10i8) }): _ = B.r::<u8> {} in
  (
    let _ = g::<>([], [1; 2], createL[()], icreateL["é"], mallocL[null]) in
    *x <- &y.z
  );
  while true
    invariant (x : int) > 0
  do
    if x then break else continue end
  done;
  for _ in 0 .. n do
    scope
      comment "c"
    end
  done;
  match (x, B.`Y`) with
  case () => abort "a"
  case false =>
    if a then
      return ()
    elif b then
      assume c
    end
  end;
  h(fun (i: u32): unit => assert i)

type none_of = |

type one<a> =
  | #`x`(mutable mutable: a)

type empty = {}

type hidden

@const
let mutable g<t>: string = _ { a = 1cint }

val v: unit

val w<t>(): t
  frees x

spec s(): bool = true

contract w(a, b)
  decreases a

contract g immutable
)";
  const Parsed parsed(text);
  CHECK(parsed.errors() == "");
  CHECK(ir::print(parsed.program) == text);
}

TEST_CASE("a prefix goes only where nothing shadows the name") {
  const Parsed parsed("module M type t fn free(): M.t = (M.free, Builtin.free, Builtin.fill, M.no)"
                      "fn g<t>(free: M.t, fill: t): unit = (M.free, Builtin.fill)");
  const std::string text = ir::print(parsed.program);
  CHECK(text.find("fn free(): t = (free, Builtin.free, fill, M.no)") != std::string::npos);
  CHECK(text.find("(free: M.t, fill: t): unit = (M.free, Builtin.fill)") != std::string::npos);
}

TEST_CASE("most keywords are names where no keyword fits") {
  for (const char *word : {"type", "val", "private", "mutable", "requires", "none", "abort", "fun",
                           "fn", "exists", "comment", "break", "continue", "module", "createL"}) {
    const Parsed parsed(fmt::format("module M fn {0}({0}: u32): u32 requires {0} > 0 = let {0} = "
                                    "{0}({0}) in while {0} do {0} done; {0}",
                                    word));
    REQUIRE(parsed.errors() == "");
    CHECK(parsed.decl().body->as<Block>().items[1]->as<While>().body->kind == ExprKind::Name);
  }
}

TEST_CASE("strings take C's escapes") {
  const Parsed parsed(function(R"("\a\x41\101\0\u00e9\?\\")"));
  CHECK(parsed.decl().body->as<String>().bytes.str() == std::string("\aAA\0é?\\", 8));
}

TEST_CASE("a habit from another language is answered with the form that .ir has") {
  const std::pair<const char *, const char *> habits[] = {
      {"p[0] += 1", "'place <- value'"},
      {"x := 1", "'place <- value'"},
      {"x <> 1", "'!='"},
      {"a and b", "'&&'"},
      {"let mut y = 1 in y", "'let mutable'"},
      {"if x { 1 }", "only for records"},
      {"match x with | A -> 1 end", "'case pattern => value'"},
      {"x ? 1 : 2", "'if c then a else b end'"},
      {"x – 1", "write '-'"},
      {"A::f(x)", "'A.f'"}};
  for (const auto &habit : habits) {
    const std::string errors = Parsed(function(habit.first)).errors();
    CHECK_MESSAGE(errors.find(habit.second) != std::string::npos, errors);
  }
  CHECK(Parsed("module M fn f(): u32 { 1 }").errors().starts_with("1:22 expected '=' or a clause"));
}

TEST_CASE("each broken declaration gets one error, and keeps its signature") {
  const Parsed parsed("module M\nfn a(): u32 = if x then 1\n"
                      "fn b(): u32 = a < b < c\n"
                      "let c: u32 = \"open\n"
                      "@inlin fn d(): u32 = 0x\n"
                      "fn e(): u32 = 1\n"
                      "fn f(): u32 = é /* open");
  CHECK(parsed.errors() ==
        "2:26 expected ';' or 'end', found 'fn' [syntax]\n"
        "3:21 comparisons do not chain; join them with '&&', or add parentheses [syntax]\n"
        "4:14 this string is not closed on its line [syntax]\n"
        "5:1 unknown attribute '@inlin'; did you mean '@inline'? [syntax]\n"
        "5:22 malformed number: no digits follow '0x' [syntax]\n"
        "7:15 unexpected character U+00E9; outside ASCII, a name needs backquotes [syntax]\n");
  CHECK(parsed.decl(1).incomplete);
  CHECK(ir::printSignature(parsed.decl(1)) == "fn b(): u32");
  CHECK(!parsed.decl(4).incomplete);
}

TEST_CASE("text as Windows saves it is read, or named") {
  const Parsed parsed("\xef\xbb\xbfmodule M\r\n/// café\r\n/// two\r\nfn\tf(): unit = () // end");
  CHECK(parsed.errors() == "");
  CHECK(parsed.decl().comment.str() == "café\ntwo");
  CHECK(Parsed(std::string("\xff\xfem\0o\0", 6)).errors() ==
        "1:1 this file is UTF-16; save it as UTF-8 [syntax]\n");
  CHECK(Parsed("module M // caf\xe9\n").errors() ==
        "1:16 the byte 0xe9 is not UTF-8; save the file as UTF-8 [syntax]\n");
}

TEST_CASE("depth is limited, and length is not") {
  const size_t many = limits::nesting + 10;
  for (const char *piece : {"(", "-", "x + ", "x ==> ", "x <- ", "let x = ", "f(fun (): t => "})
    CHECK(Parsed(function(repeated(piece, many) + "x")).errors().ends_with("[limit]\n"));
  for (const char *piece : {".x", "[0]", " as u8"})
    CHECK(Parsed(function("x" + repeated(piece, many))).errors().ends_with("[limit]\n"));
  CHECK(Parsed(function(repeated("let x = 1 in x; ", many) + "x")).errors() == "");
  CHECK(Parsed(function("if x then x " + repeated("elif x then x ", many) + "end")).errors() == "");
}

TEST_CASE("a large file reads the same in pieces") {
  std::string text;
  for (int i = 0; i < 6000; ++i)
    text += fmt::format("{0}\n/// Number {1}.\n@inline\nprivate fn f{1}(): u32 = {1}\n",
                        i % 2500 ? "" : fmt::format("{}module M{}\n", i ? "\n" : "", i), i);
  const Parsed parsed(text);
  CHECK(ir::print(parsed.program) == text);
  CHECK(parsed.program.modules.back().decls.back()->name.str() == "M5000.f5999");
  CHECK(Parsed("module M\n/*\n" + text + "*/").program.modules.at(0).decls.empty());
}

TEST_CASE("the operator of an expression is found from its range") {
  const Parsed parsed(function("(a + b) /* / */\n >> (2 * c)"));
  const Range found = ir::operatorIn(parsed.context.sources, parsed.decl().body->range);
  CHECK(parsed.context.sources.describe(found) == "t.ir:4:2");
  CHECK(parsed.context.sources.textOf(found).str() == ">>");
}
