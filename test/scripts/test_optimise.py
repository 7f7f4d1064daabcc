"""Random loops must do the same optimised as at -O0, at every length and every overlap that their contracts allow."""

import os
import random

from harness import WARNINGS, Scratch, main

KERNELS = 90
SEED = int(os.environ.get("KC_TEST_SEED", "1"))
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


class Kernel:
    """A loop whose indices stay under 600 for any n up to 71."""

    def __init__(self, number, rng):
        self.name, self.rng = f"k{number}", rng
        self.bits = rng.choice([8, 32])
        self.contract = rng.choice(["ANY", *CONTRACTS])
        self.first, self.end = rng.choice([("0", "n")] * 5 + [("2", "n"), ("n / 2", "n"), ("0", "40"), ("0", "6")])
        self.values = ["k", f"(i as u{self.bits})"]
        self.steps = rng.choice([0, 0, 1, 2])
        # Most loops should be regular enough to be rewritten.
        self.wild = rng.random() < 0.3

    def index(self):
        tame = ["i"] * 8 + ["0", "1", "n", "n + i", "i + 40", f"{self.end} - 1 - i", "n / 4 * 3 + i"]
        wild = ["i + 1", "2 * i", "2 * i + 1", "i / 2", "i * (n & 3)", "(b[i] as u32) & 63", "i -% 1 & 63"]
        return self.rng.choice(tame + wild * self.wild + ["at"] * (4 if self.steps else 0))

    def value(self, depth=2):
        if depth == 0 or self.rng.random() < 0.25:
            load = f"{self.rng.choice(['a', 'a', 'b', 'out'])}[{self.index()}]"
            return self.rng.choice([load] * 4 + self.values + ["sum"] * self.wild)
        lhs, rhs = self.value(depth - 1), self.value(depth - 1)
        if self.rng.random() < 0.1:
            return f"(if {lhs} < k then {rhs} else k end)"
        return f"({lhs} {self.rng.choice(['+%', '-%', '^', '*%'])} {rhs})"

    def statement(self):
        cell, named = self.rng.choice(["0", "1", "n"]), f"x{len(self.values)}"
        kind = self.rng.randrange(9 if self.wild else 7)
        if kind == 0:
            text = f"let {named} = {self.value()} in"
            self.values.append(named)
            return text
        if kind == 1:
            return f"out[{cell}] <- out[{cell}] +% {self.value(1)};"
        if kind == 2:
            return f"sum <- sum ^ {self.value(1)};"
        if kind == 3:
            return f"let p = offset(out, 2 * i) in p[0] <- {self.value(1)}; p[1] <- {self.value(1)};"
        store = f"out[{self.index()}] <- {self.value()}"
        return f"{store};" if kind < 7 else f"if a[i] & 1 == 0 then {store} end;"

    def source(self):
        body = [self.statement() for _ in range(self.rng.choice([1, 1, 2, 3]))]
        for _ in range(self.steps):
            body.insert(self.rng.randrange(len(body) + 1), "at <- at + 1;")
        turn = " ".join(body)
        loop = self.rng.choice([f"for i in {self.first} .. {self.end} do {turn} () done"] * 4 + [
            f"let mutable i = {self.first} in while i < {self.end} do {turn} i <- i + 1 done; at <- at + i",
            f"let c = create({self.first}, 1) in while c[0] < {self.end} do let i = c[0] in {turn} c[0] <- i + 1 done;"
            " at <- at + c[0]",
        ])
        word = f"u{self.bits}"
        return (f"fn {self.name}(out: buf<{word}>, a: buf<{word}>, b: buf<{word}>, n: u32): u32\n"
                f"  {CONTRACTS[self.contract]}\n"
                f"= let k = (n *% 37) as {word} in let mutable sum = k in let mutable at = n & 3 in\n"
                f"  {loop};\n  (sum as u32) +% at\n")

    def client(self):
        word = f"uint{self.bits}_t"
        # An empty loop must not touch its buffers.
        empty = f"  Fast_{self.name}(NULL, NULL, NULL, 0);\n" if self.end == "n" else ""
        return f"WRAP({self.name}, {word})\n", f"  CHECK({self.name}, {word}, {self.contract})\n{empty}"


class RandomLoops(Scratch):
    def test_optimised_loops_agree_with_plain_ones(self):
        rng = random.Random(SEED)
        kernels = [Kernel(number, rng) for number in range(KERNELS)]
        source = "\n".join(kernel.source() for kernel in kernels)
        self.kc("--emit-c", self.write("fast.ir", f"module Fast\n{source}"), "-o", "fast")
        self.kc("--emit-c", self.write("plain.ir", f"module Plain\n{source}"), "-O0", "--no-restrict", "-o", "plain")
        for rewrite in ("_apart(", "_in_place(", "KC_APART(", "kept in locals", "they are size_t", "KC_UNROLL(6)"):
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
