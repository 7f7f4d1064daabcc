"""Random loops whose indices really wrap must do the same optimised as at -O0.

The indices are of 8 or 16 bits, so that a buffer can have an element for every value.
"""

import os
import random

from harness import WARNINGS, Scratch, main

KERNELS = 80
SEED = int(os.environ.get("KC_TEST_SEED", "1"))
CLIENT = """
#include "Fast.h"
#include "Plain.h"
#include <stdio.h>
#include <string.h>

static const int edges[] = { 0, 1, 3, 15, 31, 40, 63, 64, 100, 127, 128, 200, 255, -129, -40, -2, -1 };
static uint8_t a[1 << 16], x[1 << 16], y[1 << 16];
static uint32_t state = 1;

static int edge(void)
{
  state = state * 1664525 + 1013904223;
  return edges[(state >> 16) % (sizeof edges / sizeof *edges)];
}

#define CHECK(name, T)                                                                    \\
  for (int trial = 0; trial < 300; trial++)                                               \\
  {                                                                                       \\
    const T first = (T)(trial % 2 ? edge() : 0), k = (T)edge();                           \\
    const T n = (T)(first + (edge() & 255));                                              \\
    if ((T)(n - first) <= 255 &&                                                          \\
        (Plain_##name(x, a, first, n, k) != Fast_##name(y, a, first, n, k) ||             \\
         memcmp(x, y, (size_t)(T)-1 + 1)))                                                \\
      return fprintf(stderr, #name " differs at %d, %d, %d\\n", first, n, k), 1;           \\
  }

int main(void)
{
  for (uint32_t i = 0; i < sizeof a; i++)
    a[i] = (uint8_t)(i * 2654435761U >> 13);
"""


def index(rng, depth=2):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(["i"] * 5 + ["at"])
    moving, fixed = index(rng, depth - 1), rng.choice(["k", "k", "n", "first", "1", "3", "(k & 7)", "(n - 1)"])
    forms = [f"{moving} + {fixed}", f"{fixed} + {moving}"] * 2 + [f"{moving} - {fixed}", f"{fixed} - {moving}"]
    return f"({rng.choice(forms + [f'2 * {moving}'])})"


def kernel(name, word, rng):
    target, source = index(rng), index(rng)
    body = rng.choice([
        f"out[{target}] <- a[{source}];",
        f"out[{target}] <- a[{source}] ^ 5;",
        f"let j = {target} in out[j] <- out[j] + a[{source}] + a[0];",
        f"out[{target}] <- peek(a, {source});".replace("peek", f"peek_{word}"),
        f"sum <- sum + (a[{source}] as u32);",
    ]) + rng.choice(["", " at <- at + 1;", " at <- 2 + at;"])
    first, end = rng.choice([("first", "n"), ("0", "n / 2"), ("first", "n"), ("1", "(n & 255)"), ("0", "32")])
    test = rng.choice([f"i < {end}", f"{end} > i"] + ["i != n", "n != i"] * (first == "first"))
    loop = rng.choice([
        f"for i in ({first} : {word}) .. {end} do {body} () done",
        f"let mutable i: {word} = {first} in while {test} do {body} i <- i + 1 done; at <- at + i",
    ])
    return (f"fn {name}(out: buf<u8>, a: buf<u8>, first: {word}, n: {word}, k: {word}): u32\n"
            f"  {rng.choice(['', 'separate'])}\n"
            f"= let mutable sum = 0 in let mutable at = k in {loop}; sum + (at as u32)\n")


def nest(name, word, rng):
    row = rng.choice(["j * k", "n * j", "row", "j", "4 * j", "j * j", "j * k + first", "j * k - first"])
    source, outer = rng.choice(["i", "i + j", "row + i"]), rng.choice(["3"] + ["rows"] * 5)
    return (f"fn {name}(out: buf<u8>, a: buf<u8>, first: {word}, n: {word}, k: {word}): u32\n"
            f"  {rng.choice(['', 'separate'])}\n"
            f"= let rows = first % 9 in let columns = n & 255 in for j in (0 : {word}) .. {outer} do\n"
            f"  let row = j * columns in for i in 0 .. columns do\n"
            f"  out[{row} + i] <- out[{row} + i] + a[{source}] + a[j] done done; 0\n")


class WrappingIndices(Scratch):
    def test_optimised_loops_agree_with_plain_ones(self):
        rng = random.Random(SEED)
        widths = [rng.choice([8, 8, 16]) for _ in range(KERNELS)]
        source = "".join(f"fn peek_u{bits}(p: buf<u8>, i: u{bits}): u8 = p[i + 1]\n" for bits in (8, 16))
        source += "".join((kernel if number % 4 else nest)(f"k{number}", f"u{bits}", rng)
                          for number, bits in enumerate(widths))
        # In extracted code, the plain operators wrap.
        self.kc("--emit-c", self.write("fast.ir", f"@extracted module Fast\n{source}"), "--check-core", "-o", "fast")
        self.kc("--emit-c", self.write("plain.ir", f"@extracted module Plain\n{source}"), "-O0", "-o", "plain")
        for rewrite in ("indices do not wrap", "counter does not wrap", "kept in locals", "* (uint64_t)"):
            self.assertIn(rewrite, self.read("fast/Fast.c"))

        checks = "".join(f"  CHECK(k{number}, uint{bits}_t)\n" for number, bits in enumerate(widths))
        self.write("client.c", f"{CLIENT}{checks}}}\n")
        self.call("gcc", "-c", "-Ifast", "-Iplain", "client.c", "plain/Plain.c")
        for build in (["gcc", "-O2"], ["clang", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]):
            with self.subTest(build=build):
                self.call(*build, "-std=c11", *WARNINGS, "-Ifast", "fast/Fast.c", "client.o", "Plain.o", "-o", "run")
                self.call("./run")


if __name__ == "__main__":
    main()
