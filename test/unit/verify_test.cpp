// The limit on one function's proof, at a size that the command line cannot ask for.
#include "driver/compilation.h"

#include <doctest/doctest.h>
#include <llvm/Support/MemoryBuffer.h>

namespace kc {
namespace {

constexpr const char *aliasedWrites = R"(module Limit
private fn one(out: buf<u32>, a: buf<u32>): unit = out[0] <- a[0] +% a[1]; out[1] <- a[2] ^ a[3]
private fn four(out: buf<u32>, a: buf<u32>): unit = one(out, a); one(out, a); one(out, a); one(out, a)
private fn many(out: buf<u32>, a: buf<u32>): unit = four(out, a); four(out, a); four(out, a); four(out, a)
fn quick(out: buf<u32>, a: buf<u32>): unit requires valid(out, 2) && valid(a, 4) = one(out, a)
fn slow(out: buf<u32>, a: buf<u32>): unit requires valid(out, 2) && valid(a, 4) =
  one(out, a);
  many(out, a);
  one(out, a)
)";

TEST_CASE("a proof stops at the statement that uses up its function's limit") {
  for (const unsigned limit : {2'000U, 200'000U}) {
    driver::Compilation compilation({.verify = verify::Options{.resourceLimit = limit}});
    compilation.addInput("limit.ir", llvm::MemoryBuffer::getMemBuffer(aliasedWrites));
    compilation.read();
    compilation.analyse();
    const std::string verdicts = compilation.prove();
    const std::vector<Diagnostic> diagnostics = compilation.context.diagnostics.sorted();
    const bool isEnough = limit > 2'000;
    CHECK(verdicts.find("Verified: Limit.quick") != std::string::npos);
    CHECK((verdicts.find("Verified: Limit.slow") != std::string::npos) == isEnough);
    REQUIRE(diagnostics.size() == (isEnough ? 0 : 1));
    for (const Diagnostic &diagnostic : diagnostics) {
      CHECK(diagnostic.kind == DiagnosticKind::Unknown);
      CHECK(compilation.context.sources.textOf(diagnostic.range) == "many(out, a)");
    }
  }
}

} // namespace
} // namespace kc
