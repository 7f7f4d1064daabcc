"""Random loops must do the same optimised as at -O0, at every length and every overlap that their contracts allow."""

import os
import random

from harness import WARNINGS, Scratch, main

KERNELS = 90
SEED = int(os.environ.get("KC_TEST_SEED", "1"))
REWRITES = ["_apart(", "_in_place(", "_inline(", "KC_APART(", "kept in locals", "they are size_t", "KC_UNROLL(6)",
            "whole period", "written out"]
CONTRACTS = {
    "ANY": "",
    "APART": "separate",
    "IN_PLACE": "requires eq_or_disjoint(out, a) && disjoint(out, b)",
}
CLIENT = """
#include "Fast.h"
#include "Plain.h"
#include <stdio.h>
#include <string.h>

enum { SIZE = 2048, ANY = 0, APART, IN_PLACE };
static const uint32_t lengths[] = { 0, 1, 3, 4, 7, 8, 9, 31, 32, 33, 64, 71 };
static const struct { int out, a, b, allowed; } layouts[] = {
  { 0, 600, 1200, 1 << APART | 1 << IN_PLACE }, { 1200, 0, 0, 1 << APART | 1 << IN_PLACE },
  { 600, 600, 0, 1 << IN_PLACE }, { 600, 0, 600, 0 }, { 600, 600, 600, 0 }, { 601, 600, 0, 0 },
  { 600, 601, 0, 0 }, { 600, 0, 605, 0 }, { 631, 600, 0, 0 }, { 632, 600, 663, 0 }, { 600, 663, 537, 0 },
};

#define CHECK(name, T, contract)                                                          \\
  for (size_t l = 0; l < sizeof layouts / sizeof *layouts; l++)                           \\
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++)                         \\
      if ((contract == ANY || layouts[l].allowed >> contract & 1) &&                      \\
          !agree_##T(plain_##name, fast_##name, l, lengths[i]))                           \\
        return fprintf(stderr, #name " differs, layout %zu, n = %u\\n", l, lengths[i]), 1;

#define AGREE(T)                                                                          \\
  typedef uint32_t kernel_##T(T *, T *, T *, uint32_t);                                   \\
  static int agree_##T(kernel_##T *plain, kernel_##T *fast, size_t l, uint32_t n)         \\
  {                                                                                       \\
    static T start[SIZE], x[SIZE], y[SIZE];                                               \\
    for (uint32_t i = start[1] ? SIZE : 0; i < SIZE; i++)                                 \\
      start[i] = (T)(i * 2654435761U >> 7 | (i == 1));                                    \\
    memcpy(x, start, sizeof x);                                                           \\
    memcpy(y, start, sizeof y);                                                           \\
    return plain(x + layouts[l].out, x + layouts[l].a, x + layouts[l].b, n) ==            \\
               fast(y + layouts[l].out, y + layouts[l].a, y + layouts[l].b, n) &&         \\
           !memcmp(x, y, sizeof x);                                                       \\
  }
AGREE(uint8_t)
AGREE(uint32_t)

#define WRAP(name, T)                                                                     \\
  static uint32_t plain_##name(T *o, T *a, T *b, uint32_t n) { return Plain_##name(o, a, b, n); } \\
  static uint32_t fast_##name(T *o, T *a, T *b, uint32_t n) { return Fast_##name(o, a, b, n); }
"""


HELPERS = """
type cursorW = { mutable data: buf<uW>, mutable pos: u32 }
fn turnW(x: uW, by: u32): uW = x << by | x >> W - by
fn getW(p: buf<uW>, i: u32): uW = let q = offset(p, i) in q[0]
private fn bumpW(p: buf<uW>, i: u32, x: uW): uW = let before = p[i] in p[i] <- before +% x; before
fn putW(c: ref<cursorW>, x: uW): unit = c->data[c->pos] <- x; c->pos <- c->pos + 1
"""


class Kernel:
    """A loop whose indices stay under 600 for any n up to 71."""

    def __init__(self, number, rng):
        self.name, self.rng = f"k{number}", rng
        self.bits = rng.choice([8, 32])
        self.contract = rng.choice(["ANY", *CONTRACTS])
        self.first, self.end = rng.choice([("0", "n")] * 5 + [("2", "n"), ("n / 2", "n"), ("0", "40"), ("0", "6")])
        self.form = rng.choice(["for"] * 4 + ["while", "cell", "recursion"])
        self.values = ["k", f"(i as u{self.bits})"]
        self.steps = rng.choice([0, 0, 1, 2])
        # Most loops should be regular enough to be rewritten.
        self.wild = rng.random() < 0.3
        self.calls = rng.random() < 0.3
        self.period = rng.choice([[]] * 4 + [["i % 3"] * 4, ["i & 15"] * 4, ["i % 32", "i & 3"] * 2])

    def index(self):
        tame = ["i"] * 8 + ["0", "1", "n", "n + i", "i + 40", f"{self.end} - 1 - i", "n / 4 * 3 + i"]
        wild = ["i + 1", "2 * i", "2 * i + 1", "i / 2", "i * (n & 3)", "(b[i] as u32) & 63", "i -% 1 & 63"]
        return self.rng.choice(tame + self.period + wild * self.wild + ["at"] * (4 if self.steps else 0))

    def value(self, depth=2):
        if depth == 0 or self.rng.random() < 0.25:
            buffer, index = self.rng.choice(["a", "a", "b", "out"]), self.index()
            calls = [f"get{self.bits}({buffer}, {index})", f"turn{self.bits}({buffer}[{index}], 3)"] * 2
            calls += [f"bump{self.bits}(out, {index}, k)"] * self.wild
            loads = [f"{buffer}[{index}]"] * 4 + calls * self.calls
            return self.rng.choice(loads + self.values + ["sum"] * self.wild)
        lhs, rhs = self.value(depth - 1), self.value(depth - 1)
        if self.rng.random() < 0.1:
            return f"(if {lhs} < k then {rhs} else k end)"
        return f"({lhs} {self.rng.choice(['+%', '-%', '^', '*%'])} {rhs})"

    def binding(self):
        text = f"let x{len(self.values)} = {self.value()} in"
        self.values.append(f"x{len(self.values)}")
        return text

    def statement(self):
        if self.rng.random() < 0.15:
            return self.binding()
        cell, place, value, short = self.rng.choice(["0", "1", "n"]), self.index(), self.value(), self.value(1)
        tame = [f"out[{place}] <- {value};"] * 4 + [
            f"out[{cell}] <- out[{cell}] +% {short};",
            f"sum <- sum ^ {short};",
            f"for t in 0 .. 3 do out[{self.rng.choice(['t', 'i', 'i + t'])}] <- a[i + t] ^ b[t % 2] +% {short} done;",
            f"let p = offset(out, 2 * i) in p[0] <- {short}; p[1] <- {value};",
            f"if a[i] < k then out[{place}] <- {short} else out[{place}] <- k end;",
            f"let w = *c in w.data[w.pos] <- {short}; *c <- cursor{self.bits} {{ data = w.data, pos = w.pos + 1 }};",
        ]
        calls = [f"put{self.bits}(c, {short});", f"sum <- sum +% bump{self.bits}(out, {place}, {short});"] * 2
        wild = [f"if a[i] & 1 == 0 then out[{place}] <- {value} end;"] * 2 + ["c->data <- offset(out, i);"]
        return self.rng.choice(tame + calls * self.calls + wild * self.wild)

    def source(self):
        body = [self.statement() for _ in range(self.rng.choice([1, 1, 2, 3]))]
        for _ in range(self.steps):
            body.insert(self.rng.randrange(len(body) + 1), "at <- at + 1;")
        turn, word, first, end = " ".join(body), f"u{self.bits}", self.first, self.end
        loop = {
            "for": f"for i in {first} .. {end} do {turn} () done",
            "while": f"let mutable i = {first} in while i < {end} do {turn} i <- i + 1 done; at <- at + i",
            "cell": f"let j = create({first}, 1) in while j[0] < {end} do let i = j[0] in {turn} j[0] <- i + 1 done;"
                    " at <- at + j[0]",
            "recursion": f"at <- {self.name}_from(out, a, b, n, c, k, sum, at, {first})",
        }[self.form]
        parameters = f"out: buf<{word}>, a: buf<{word}>, b: buf<{word}>, n: u32"
        recursive = (f"private fn {self.name}_from({parameters}, c: ref<cursor{self.bits}>, k: {word},\n"
                     f"  sum0: {word}, at0: u32, i: u32): u32 = if i >= {end} then (sum0 as u32) +% at0 +% i else\n"
                     f"  let mutable sum = sum0 in let mutable at = at0 in {turn}\n"
                     f"  {self.name}_from(out, a, b, n, c, k, sum, at, i + 1) end\n")
        return (f"{recursive if self.form == 'recursion' else ''}fn {self.name}({parameters}): u32\n"
                f"  {CONTRACTS[self.contract]}\n"
                f"= let k = (n *% 37) as {word} in let mutable sum = k in let mutable at = n & 3 in\n"
                f"  let c = create(cursor{self.bits} {{ data = out, pos = n & 1 }}, 1) in\n"
                f"  {loop};\n  (sum as u32) +% at +% c->pos\n")

    def client(self):
        word = f"uint{self.bits}_t"
        # An empty loop must not touch its buffers.
        empty = f"  Fast_{self.name}(NULL, NULL, NULL, 0);\n" if self.end == "n" else ""
        return f"WRAP({self.name}, {word})\n", f"  CHECK({self.name}, {word}, {self.contract})\n{empty}"


class RandomLoops(Scratch):
    def test_optimised_loops_agree_with_plain_ones(self):
        self.compare(random.Random(SEED), "")

    def test_extracted_loops_agree_although_their_arithmetic_wraps(self):
        self.compare(random.Random(SEED + 1), "@extracted ")
        self.assertIn("KC_RARE_LOOP", self.read("fast/Fast.c"))

    def compare(self, rng, attributes):
        kernels = [Kernel(number, rng) for number in range(KERNELS)]
        helpers = [HELPERS.replace("W", bits) for bits in ("8", "32")]
        source = "\n".join(helpers + [kernel.source() for kernel in kernels])
        self.kc("--emit-c", self.write("fast.ir", f"{attributes}module Fast\n{source}"), "--check-core", "-o", "fast")
        self.kc("--emit-c", self.write("plain.ir", f"module Plain\n{source}"), "-O0", "--no-restrict", "-o", "plain")
        for rewrite in REWRITES:
            self.assertIn(rewrite, self.read("fast/Fast.c"))

        wrappers, checks = zip(*(kernel.client() for kernel in kernels))
        self.write("client.c", f"{CLIENT}{''.join(wrappers)}int main(void)\n{{\n{''.join(checks)}}}\n")
        self.call("gcc", "-c", "-Ifast", "-Iplain", "client.c", "plain/Plain.c")
        for build in (["gcc", "-O2"], ["clang", "-O2"],
                      ["clang", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]):
            with self.subTest(build=build):
                self.call(*build, "-std=c11", *WARNINGS, "-Ifast", "fast/Fast.c", "client.o", "Plain.o", "-o", "run")
                self.call("./run")


if __name__ == "__main__":
    main()
