#!/usr/bin/env python3
"""Expanding specs and `let`s takes linear room, or is refused at its limit."""

from harness import Scratch, main

DOUBLINGS = 60


def doubling(first, operator):
    return f"module M\n{first}\n" + "".join(
        f"spec s{i}(p: buf<u8>): bool = s{i - 1}(p) {operator} s{i - 1}(p)\n" for i in range(1, DOUBLINGS + 1))


class ContractSizes(Scratch):
    def test_specs_of_values_stay_calls(self):
        text = doubling("spec s0(p: buf<u8>): bool = p[0] > 1", "||")
        text += f"fn f(p: buf<u8>): u8 requires valid(p, 7) && s{DOUBLINGS}(p) = p[0]\n"
        self.kc("--emit-c", "--runtime-checks", "--check-core", self.write("m.ir", text))
        self.assertIn("Extents: p[7]", self.read("out/M.h"))

    def test_specs_of_memory_have_a_limit(self):
        text = doubling("spec s0(p: buf<u8>): bool = valid(p, 1)", "&&")
        text += f"fn f(p: buf<u8>): u8 requires s{DOUBLINGS}(p) = p[0]\n"
        self.assertRegex(self.kc("--check", self.write("m.ir", text), status=1).stderr, r"formulas of `f` .*\[limit\]")

    def test_large_values_stay_behind_a_let(self):
        lets = "".join(f"let x{i} = x{i - 1} ^ (x{i - 1} >> 1) in " for i in range(1, DOUBLINGS + 1))
        text = f"module M\nfn f(p: buf<u8>, x0: u32): u8 requires ({lets} valid(p, 7) && x{DOUBLINGS} != 0) = p[0]\n"
        self.kc("--emit-c", "--runtime-checks", "--check-core", self.write("m.ir", text))
        self.assertIn("Extents: p[7]", self.read("out/M.h"))
        self.assertIn("requires valid(p, 7)", self.read("out/M.c"))


if __name__ == "__main__":
    main()
