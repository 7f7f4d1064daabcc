#!/usr/bin/env python3
"""C that was proved builds only for the targets that the proofs cover."""

from harness import Scratch, main

# The sum can wrap only where `usize` has 32 bits.
NEEDS_64_BITS = """module M
fn first(p: buf<u8>, n: usize, off: u32, len: u32): u8
  requires valid(p, n)
= if len > 0 && (off as usize) + (len as usize) <= n then p[off] else 0 end
"""
PORTABLE = "module M\nfn last(p: buf<u8>, n: u32): u8 requires valid(p, n) && n > 0 = p[n - 1]\n"


class ProvedTargets(Scratch):
    def compile_for(self, bits, file, status=0):
        return self.call("gcc", f"-m{bits}", "-ffreestanding", "-fsyntax-only", "-Iout", file, status=status)

    def test_a_proof_that_needs_64_bits(self):
        self.kc("--verify", "--emit-c", self.write("m.ir", NEEDS_64_BITS))
        for file in ["out/M.c", "out/M.h"]:
            self.compile_for(64, file)
            self.assertIn("proofs_need_a_64_bit", self.compile_for(32, file, status=1).stderr)

    def test_a_proof_that_does_not(self):
        self.kc("--verify", "--emit-c", self.write("m.ir", PORTABLE))
        self.compile_for(32, "out/M.c")

    def test_code_with_no_proof_builds_anywhere(self):
        self.kc("--emit-c", self.write("m.ir", NEEDS_64_BITS))
        self.compile_for(32, "out/M.c")


if __name__ == "__main__":
    main()
