#!/usr/bin/env python3
"""Input past each limit is refused under a cap on memory and CPU time, and input just inside passes."""

import os
import resource

from harness import Scratch, main

MEMORY = 3 << 30
# Generous enough for an unoptimised kc. It tells a refusal from a run that would never end.
CPU_SECONDS = 120
DEEP = 200_000


def capped(memory=MEMORY):
    def apply():
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        # Each thread reserves a stack, so the cap must not depend on the machine's size.
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    return apply


def chain(first, step, count):
    return first + "\n" + "".join(step.format(i=i, before=i - 1) + "\n" for i in range(1, count + 1))


def nested(depth):
    return {
        "parentheses": f"fn f(): u32 = {'(' * depth}1{')' * depth}",
        "prefixes": f"fn f(x: u32): u32 = {'~' * depth}x",
        "left operands": f"fn f(x: u32): u32 = x{' ^ x' * depth}",
        "calls": f"val g(x: u32): u32\nfn f(x: u32): u32 = {'g(' * depth}x{')' * depth}",
        "branches": f"fn f(x: bool): u32 = {'if x then ' * depth}1{' else 2 end' * depth}",
        "scopes": f"fn f(p: ref<u8>): unit = {'scope ' * depth}*p <- 1{' end' * depth}",
        "formulas": f"fn f(x: u32): u32 requires x{' + x' * depth} < 9 = x",
    }


PAST_A_LIMIT = nested(DEEP) | {
    "pointer types": f"fn f(x: {'buf<' * DEEP}u8{'>' * DEEP}): unit = ()",
    "patterns": f"fn f(x: u8): unit = let {'(_, ' * DEEP}_{')' * DEEP} = x in ()",
    "growing generic function": "fn g<t>(x: t): u8 = g((x, x))\nfn f(): u8 = g(1)",
    "branching generic function": "type a<t> = { x: t }\ntype b<t> = { x: t }\n"
                                  "fn g<t>(x: t): u8 = g(a { x = x }) ^ g(b { x = x })\nfn f(): u8 = g(1)",
    "growing generic type": "type t<a> = { value: a, next: ref<t<(a, a)>> }\nfn f(x: t<u8>): u8 = x.value",
    "doubling aliases": chain("type t0 = u8", "type t{i} = (t{before}, t{before})", 60) + "fn f(x: t60): unit = ()",
    "doubling values": "fn f(x0: u8): unit =" + chain("", "let x{i} = (x{before}, x{before}) in", 60) + "()",
    "doubling substitution": chain("val f0(): unit", "@substitute private fn f{i}(): unit = f{before}(); f{before}()",
                                   60) + "fn f(): unit = f60()",
    "a chain of substitutions": chain("val f0(): unit", "@substitute private fn f{i}(): unit = f{before}()",
                                      25_000) + "fn f(): unit = f25000()",
    "a `fun` applied to itself": "fn f(): u8 = let w = fun(g: any): u8 => (g as fn(any) -> u8)(g) in w(w)",
    "a chain of aliases": chain("type t0 = u8", "@on_demand type t{i} = t{before}", 4001) + "type t = t4001",
    "doubling records in a formula": chain("type t0 = { a: u8 }", "type t{i} = {{ a: t{before}, b: t{before} }}",
                                           24) + "fn f(p: ref<t24>, q: ref<t24>): unit requires *p == *q = ()",
    "array length": "type t = { bytes: array<u8, 1_000_000_000_000> }\nfn f(x: ref<t>): u8 = x->bytes[0]",
    "static buffer": "let table : buf<u8> = create(1u8, 4_000_000_000)",
    "evaluation steps": "private fn spin(): u32 = while true do () done; 1\nlet x : u32 = spin()",
    "evaluation depth": "private fn down(n: u32): u32 = down(n +% 1) ^ n\nlet x : u32 = down(0)",
    "evaluation memory": "private fn big(): u64 = let b = create(1u64, 2_000_000_000) in b[7]\nlet x : u64 = big()",
}


class Limits(Scratch):
    def refused(self, name, **options):
        self.assertIn("[limit]", self.kc("--emit-c", name, status=1, preexec_fn=capped(**options)).stderr)
        self.assertEqual(self.files("out"), {})

    def test_past_each_limit(self):
        for name, text in PAST_A_LIMIT.items():
            with self.subTest(name=name):
                done = self.kc("--emit-c", self.write("m.ir", f"module M\n{text}\n"), status=1, preexec_fn=capped())
                self.assertRegex(done.stderr, r"(?m)^m\.ir:\d+:\d+: error: .*\[limit\]$")
                self.assertEqual(self.files("out"), {})

    def test_deep_but_inside_the_limit(self):
        for name, text in nested(3000).items():
            with self.subTest(name=name):
                self.kc("--emit-c", self.write("m.ir", f"module M\n{text}\n"), preexec_fn=capped())

    def test_nothing_doubles_with_each_level(self):
        tables = "1u8"
        for _ in range(40):
            tables = f"scope icreateL[{tables}] end[0]"
        closures = chain("", "let f{i} = fun(): unit => g(f{before}, f{before}) in", 40)
        for text in [f"fn f(): u8 = {tables}",
                     "val g(a: fn() -> unit, b: fn() -> unit): unit\n"
                     f"fn f(): unit = let f0 = fun(): unit => () in {closures} g(f40, f40)"]:
            with self.subTest(text=text[:30]):
                self.kc("--emit-c", self.write("m.ir", f"module M\n{text}\n"), preexec_fn=capped())

    def test_large_files(self):
        for name, size in [("large.krml", 121 << 20), ("large.ir", (1 << 30) + 1)]:
            with self.subTest(name=name):
                os.truncate(self.folder / self.write(name, ""), size)
                self.refused(name)

    def test_too_little_memory_is_an_error_not_a_crash(self):
        self.refused(self.write("m.ir", "module M\nfn f(): u8 = 1\n"), memory=128 << 20)


if __name__ == "__main__":
    main()
