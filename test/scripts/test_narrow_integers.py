#!/usr/bin/env python3
"""Every operator on 8 and 16 bits, against every place that consumes a value.

C computes these in `int`, so a missing conversion shows only where the extra bits are looked at.
The expected values are worked out here, apart from kc's own evaluator.
"""

import itertools

from harness import BUILDS, WARNINGS, Scratch, main


def truncated(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


# The text, the exact result, and whether the operator wraps rather than forbids overflow.
OPERATORS = [
    ("a + b", lambda a, b: a + b, False), ("a - b", lambda a, b: a - b, False), ("a * b", lambda a, b: a * b, False),
    ("a / b", truncated, False), ("a % b", lambda a, b: a - b * truncated(a, b), False),
    ("a +% b", lambda a, b: a + b, True), ("a -% b", lambda a, b: a - b, True), ("a *% b", lambda a, b: a * b, True),
    ("a & b", lambda a, b: a & b, True), ("a | b", lambda a, b: a | b, True), ("a ^ b", lambda a, b: a ^ b, True),
    ("~a", lambda a, b: ~a, True), ("a >> 3", lambda a, b: a >> 3, True),
]


class Integer:
    def __init__(self, name):
        self.name, self.bits, self.signed = name, int(name[1:]), name[0] == "i"
        self.least = -(1 << self.bits - 1) if self.signed else 0
        self.most = self.least + (1 << self.bits) - 1

    def wrap(self, value):
        return (value - self.least) % (1 << self.bits) + self.least

    def operators(self):
        shift = [("a << 5", lambda a, b: a << 5, not self.signed)]
        return OPERATORS + shift + ([("-a", lambda a, b: -a, False)] if self.signed else [])

    def samples(self):
        return sorted({self.least, self.wrap(-3), 1, 3, self.most // 2 + 2, self.most})

    def consumers(self, e):
        """Each has the value `e`, of this type, and is true if it finds it equal to `r`."""
        t = self.name
        return [
            f"({e}) == r", f"!(({e}) < r) && !(({e}) > r)", f"({e}) as i64 == r as i64", f"({e}) as u32 == r as u32",
            f"({e}) as u128 == r as u128", f"({e}) as f64 == r as f64", f"({e}) >> 1 == r >> 1", f"({e}) / 3 == r / 3",
            f"({e}) % 7 == r % 7", f"({e}) *% ({e}) == r *% r", f"({e}) | 1 == r | 1", f"same_{t}({e}, r)",
            f"(if a == b then {e} else {e} +% 0 end) == r", f"(let x = {e} in x == r)", f"({e}, 0).fst == r",
            f"(let cell = create({e}, 2) in cell[1] == r)", f"(let mutable x = a in x <- {e}; x == r)",
            f"(match {e} with case 0 => r == 0 case 1 => r == 1 case 3 => r == 3"
            " case _ => r > 3 || r == 2 || r < 0 end)",
            f"7 +% ({e}) as u32 +% ({e}) as u32 == 2 *% r as u32 +% 7",
            f"(r < 0 || r > 7 || table[{e}] == r as u32)", f"(r < 0 || r > 7 || *offset(table, {e}) == r as u32)",
            f"(r < 0 || r > 31 || 1 << (({e}) as u32) == 1 << (r as u32))",
            f"(let mutable n = 0 in for i in r .. {e} do n <- n + 1 done;"
            f" for i in {e} .. r do n <- n + 1 done; n == 0)",
        ]


def program():
    lines, calls = ["module Narrow", "let table : ibuf<u32> = icreateL[0, 1, 2, 3, 4, 5, 6, 7]"], []
    for kind in map(Integer, ["u8", "u16", "i8", "i16"]):
        t = kind.name
        lines.append(f"@noinline fn same_{t}(x: {t}, y: {t}): bool = x == y")
        for number, (text, exact, wraps) in enumerate(kind.operators()):
            name = f"{t}_{number}"
            body = " &&\n  ".join(kind.consumers(text))
            lines.append(f"@noinline fn {name}(a: {t}, b: {t}, r: {t}): bool =\n  {body}")
            rows = [(a, b, kind.wrap(exact(a, b))) for a, b in itertools.product(kind.samples(), repeat=2)
                    if (b != 0 or text not in ("a / b", "a % b")) and (wraps or exact(a, b) == kind.wrap(exact(a, b)))]
            values = ", ".join(str(value) for row in rows for value in row)
            lines.append(f"private let {name}_rows : ibuf<{t}> = icreateL[{values}]")
            row = ", ".join(f"{name}_rows[3 * i + {column}]" for column in range(3))
            calls.append(f'for i in 0 .. {len(rows)} do if !{name}({row}) then abort "{t}: {text}" end done')
    return "\n".join([*lines, "fn main(): i32 =\n  " + ";\n  ".join(calls) + ";\n  0\n"])


class NarrowIntegers(Scratch):
    def test_each_operator_in_each_place(self):
        self.kc("--emit-c", self.write("narrow.ir", program()))
        for build in BUILDS:
            with self.subTest(build=build):
                self.call(*build, "-std=c11", *WARNINGS, *self.sources(), "-o", "narrow")
                self.call("./narrow")


if __name__ == "__main__":
    main()
