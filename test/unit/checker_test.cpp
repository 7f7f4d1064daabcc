// The checker of the core notices each kind of damage that a pass could do.
#include "ast/core/builder.h"
#include "ast/core/checker.h"
#include "ast/support/once.h"
#include "driver/compilation.h"

#include <doctest/doctest.h>
#include <llvm/Support/MemoryBuffer.h>

namespace kc {
namespace {

constexpr const char *soundProgram = R"(module Sound
fn f(p: buf<u32>, n: u32): u32 =
  let x = p[0] in
  for i in 0 .. n do p[i] <- x done;
  assert x == x;
  x
)";

TEST_CASE("the checker names what is wrong with the core") {
  using namespace core;
  driver::Compilation compilation({.checkCore = true});
  compilation.addInput("sound.ir", llvm::MemoryBuffer::getMemBuffer(soundProgram));
  compilation.read();
  compilation.analyse();
  REQUIRE(!compilation.context.diagnostics.hasErrors());
  Program &program = compilation.core;
  Function &function = *program.functions.front();
  Builder builder(program.types, program.arenas.add());
  auto &declare = function.body[0]->as<Declare>();
  auto &loop = function.body[1]->as<For>();
  auto &store = loop.body[0]->as<Assign>();
  auto &last = function.body.back()->as<Return>();

  Stage stage = Stage::Normalised;
  std::string expected;
  SUBCASE("a shared node") {
    last.value = store.value;
    expected = "`x` has two parents";
  }
  SUBCASE("a local outside its block") {
    last.value = builder.local(function, loop.index, {});
    expected = "`i` is out of scope";
  }
  SUBCASE("a value of another type") {
    store.value = builder.boolean(true, {});
    expected = "`true` is a `bool`, not a `u32`";
  }
  SUBCASE("operands that do not fit") {
    last.value = builder.binary(Operator::Add, last.value, builder.boolean(true, {}), {});
    expected = "does not fit its operands";
  }
  SUBCASE("an assignment to a constant") {
    store.place = builder.local(function, declare.local, {});
    expected = "`x` is assigned, but is not mutable";
  }
  SUBCASE("a jump with no loop") {
    function.body[2] = builder.stmt(Stmt(StmtKind::Break, {}));
    expected = "outside every loop";
  }
  SUBCASE("a missing result") {
    function.body = function.body.drop_back();
    expected = "can end with no result";
  }
  SUBCASE("a promise of a later stage") {
    stage = Stage::Tidied;
    expected = "`x == x` is left after tidying";
  }
  const std::string said = findMalformation(program, stage).value_or(Malformation{}).message;
  CHECK_MESSAGE(said.find(expected) != std::string::npos, said);
}

TEST_CASE("work that throws is done again by the next to ask") {
  Once once;
  int runs = 0;
  CHECK_THROWS(once.run([] { throw std::runtime_error("stopped"); }));
  once.run([&] { ++runs; });
  once.run([&] { ++runs; });
  CHECK(runs == 1);
}

} // namespace
} // namespace kc
