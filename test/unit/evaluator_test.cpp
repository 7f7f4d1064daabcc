// The evaluator: its results, its faults, its checks of contracts and its limits.
#include "ast/support/parallel.h"
#include "driver/compilation.h"
#include "passes/eval/evaluator.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

using namespace kc;

namespace {

/// The result of `f()`, or its fault as "kind: source text".
std::string outcomeOf(const std::string &declarations, const eval::Options &options = {}) {
  std::string outcome;
  runOnLargeStack([&] {
    driver::Compilation compilation({});
    compilation.addInput("t.ir", llvm::MemoryBuffer::getMemBufferCopy("module T\n" + declarations));
    compilation.read();
    compilation.analyse();
    for (const auto &function : compilation.core.functions) {
      if (function->name.str() != "T.f")
        continue;
      const eval::Outcome result = eval::Evaluator(options).call(*function);
      outcome = result.fault
                    ? fmt::format("{}: {}", nameOf(result.fault->kind),
                                  compilation.context.sources.textOf(result.fault->range).str())
                    : formatInteger(function->result().type->scalar, result.value.bits);
    }
  });
  return outcome;
}

std::string valueOf(const std::string &type, const std::string &body,
                    const eval::Options &options = {}) {
  return outcomeOf(fmt::format("fn f(): {} = {}", type, body), options);
}

std::string kindOf(const std::string &outcome) { return outcome.substr(0, outcome.find(':')); }

} // namespace

TEST_CASE("the evaluator's arithmetic has no promotion") {
  CHECK(valueOf("u8", "200 +% 100") == "44");
  CHECK(valueOf("i8", "(-128) >> 7") == "-1");
  CHECK(valueOf("i32", "-7 / 2 * 10 + -7 % 2") == "-31");
  CHECK(valueOf("u64", "((1u128 << 100) * 3 >> 99) as u64") == "6");
  CHECK(valueOf("u32", "(16777217u32 as f32) as u32") == "16777216");
  CHECK(valueOf("u8", "let x = 200u8 in x + 100") == "overflow: x + 100");
  CHECK(valueOf("i8", "let x = -128i8 in x % -1") == "overflow: x % -1");
  CHECK(valueOf("i8", "let x = 64i8 in x << 1") == "overflow: x << 1");
  CHECK(valueOf("u32", "let x = 0 in 1 / x") == "division: 1 / x");
}

TEST_CASE("the evaluator checks bounds and lifetimes") {
  CHECK(valueOf("u32", "let b = create(1, 4) in sub(b, 1, 2)[2]") == "bounds: sub(b, 1, 2)[2]");
  CHECK(valueOf("u32", "let b = scope create(1, 4) end in b[0]") == "lifetime: b[0]");
  CHECK(valueOf("u32", "let b = malloc(1, 1) in free(b); let c = malloc(2, 1) in b[0] + c[0]") ==
        "lifetime: b[0]");
  CHECK(valueOf("u32", "let b = create(1, 4) in free(b); 0") == "lifetime: free(b)");
  CHECK(valueOf("u32", "let b : buf<u32> = null in b[0]") == "null: b[0]");
  CHECK(kindOf(valueOf("u32", "let b = create(1, 4) in blit(b, 0, b, 1, 2); 0")) == "aliasing");
  CHECK(valueOf("u32", "let b = realloc(malloc(1, 2), 5, 3) in b[1] + b[2]") == "6");
  CHECK(valueOf("u32", "let b = if true then create(7, 1) else null end in b[0]") == "7");
}

TEST_CASE("a portable run stops where targets differ") {
  const std::string bytes = "(createL[0x0102u16] as buf<u8>)[0]";
  CHECK(valueOf("u8", bytes) == "2");
  CHECK(kindOf(valueOf("u8", bytes, {.portable = true})) == "unknown");
  CHECK(kindOf(valueOf("u64", "(0usize -% 1) as u64", {.portable = true})) == "unknown");
  CHECK(valueOf("usize", "size_of::<u16>() * 3", {.portable = true}) == "6");
}

TEST_CASE("a portable run does not count on how records and sizes are laid out") {
  const auto run = [](const std::string &body) {
    return kindOf(outcomeOf("type r = { a: u8, b: u32, mutable c: array<u16, 3> }\n"
                            "fn f(): u32 = let p = create(r { a = 1, b = 2, c = [3; 3] }, 2) in " +
                                body,
                            {.portable = true}));
  };
  const auto bytesIn = [&](const std::string &element) {
    return run("let q = create(" + element +
               ", 2) in difference(offset(q, 1) as buf<u8>, q as buf<u8>) as u32");
  };
  CHECK(run("blit(createL[0u8, 0, 0, 0, 1, 2, 3, 4], 0, p as buf<u8>, 0, 8); p[0].b") == "unknown");
  CHECK(run("(p as buf<u32>)[1]") == "unknown");
  CHECK(run("fill(p[1].c, 7, 3); p[1].c[2] as u32") == "7");
  CHECK(bytesIn("0usize") == "unknown");
  CHECK(bytesIn("p[0]") == "unknown");
  CHECK(bytesIn("0u16") == "2");
}

TEST_CASE("the evaluator checks contracts on request") {
  const auto checked = [](const std::string &clauses, const std::string &body,
                          const std::string &call) {
    return outcomeOf(
        fmt::format("fn g(p: buf<u32>, q: buf<u32>): unit requires valid(p, 2) && valid(q, 2)\n"
                    "{} = {}\nfn f(): u32 = let b = create(1, 4) in {}; b[0]",
                    clauses, body, call),
        {.checkContracts = true});
  };
  const std::string apart = "g(b, offset(b, 2))";
  const std::string grows = "ensures forall k in 0 .. 2 : p[k] == old(p[k]) + 1";
  CHECK(checked(grows, "p[0] <- 2; p[1] <- 2", apart) == "2");
  CHECK(kindOf(checked(grows, "p[0] <- 2", apart)) == "postcondition");
  CHECK(checked("requires disjoint(p, q)", "()", apart) == "1");
  CHECK(checked("requires disjoint(p, q)", "()", "g(b, offset(b, b[0]))") ==
        "precondition: g(b, offset(b, b[0]))");
  CHECK(checked("modifies p[0:1]", "p[q[0]] <- 0", apart) == "modifies: p[q[0]]");
  CHECK(kindOf(checked("", "for i in 0 .. 2 invariant i < 2 do () done", apart)) == "invariant");
  CHECK(kindOf(checked("", "while true decreases p[0] do () done", apart)) == "termination");
  CHECK(kindOf(checked("", "assert p[0] == 0", apart)) == "assertion");
}

TEST_CASE("the evaluator reads extents and `separate` as the normal form of contracts does") {
  const auto kindOfCall = [](const std::string &callee, const std::string &arguments) {
    return kindOf(outcomeOf(
        fmt::format("{}\nfn f(): u32 = let b = create(0, 4) in g({}); 7", callee, arguments),
        {.checkContracts = true}));
  };
  const std::string pair = "fn g(p: buf<u32>, q: buf<u32>): unit requires valid(q, 1) && ";
  const std::string largest = pair + "valid(p, 1) && valid(p, 3) && disjoint(p, q) = ()";
  CHECK(kindOfCall(largest, "b, offset(b, 2)") == "precondition");
  CHECK(kindOfCall(largest, "b, offset(b, 3)") == "7");
  const std::string separate = pair + "valid(p, 2) separate modifies p = p[0] <- q[0]";
  CHECK(kindOfCall(separate, "b, offset(b, 1)") == "aliasing");
  CHECK(kindOfCall(separate, "b, offset(b, 2)") == "7");
  CHECK(kindOfCall(pair + "valid(p, 2) separate modifies none = ()", "b, b") == "7");
  CHECK(kindOfCall("fn g(p: ref<u32>): unit = ()", "offset(b, 4)") == "precondition");
  // The extent is the one on entry, whatever becomes of its count.
  CHECK(kindOfCall("fn g(n: ref<u32>, p: buf<u32>, q: buf<u32>): unit\n"
                   "requires valid(p, *n) && valid(q, 1) ensures disjoint(p, q) = *n <- 2",
                   "b, offset(b, 1), offset(b, 2)") == "7");
  CHECK(kindOf(outcomeOf("fn g(): buf<u32> ensures fresh(result) = offset(malloc(0, 2), 1)\n"
                         "fn f(): u32 = g()[0]",
                         {.checkContracts = true})) == "postcondition");
}

TEST_CASE("the cases of a union overlay each other") {
  const std::string program = "@union type u = | A(x: u32) | B(y: u8)\n"
                              "fn f(): u8 = match A(0x105) with case B(y) => y case _ => 0 end";
  CHECK(outcomeOf(program) == "5");
  CHECK(kindOf(outcomeOf(program, {.portable = true})) == "unknown");
}

TEST_CASE("the evaluator has limits, and a self tail call uses no depth") {
  const std::string count = "fn f(): u32 = g(5000)\nfn g(n: u32): u32 = if n == 0 then 7 else ";
  CHECK(outcomeOf(count + "g(n - 1) end", {.depth = 100}) == "7");
  CHECK(kindOf(outcomeOf(count + "g(n - 1) + 1 end", {.depth = 100})) == "limit");
  CHECK(kindOf(outcomeOf(count + "g(n) + 1 end")) == "limit");
  CHECK(kindOf(outcomeOf(count + "g(n) end", {.steps = 1000})) == "limit");
  CHECK(kindOf(valueOf("u8", "malloc(0u8, 2000)[0]", {.bytes = 1000})) == "limit");
}
