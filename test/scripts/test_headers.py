#!/usr/bin/env python3
"""What a header tells its reader and their compiler."""

from harness import WARNINGS, Scratch, main

LIBRARY = """module Lib
type vector = { mutable length: u32, mutable items: buf<u32> }
fn copy(dst: buf<u8>, src: buf<u8>, n: u32): unit
  requires valid(dst, n) && valid(src, n) && disjoint(dst, src) modifies dst
= blit(src, 0, dst, 0, n)
fn derive(key: buf<u8>, seed: buf<u8>): unit requires valid(key, 32) && valid(seed, 16) && disjoint(key, seed) =
  for i in 0 .. 32 do key[i] <- seed[i % 16] done
fn checksum(out: buf<u32>, n: u32): u32 requires valid(out, n) && n > 0 = out[0] <- n; out[0]
fn optional(p: buf<u8>, n: u32): u8 requires p == null || valid(p, n) = if p != null && n > 0 then p[0] else 0 end
fn maybe_long(p: buf<u8>, long: bool): u8 = if long then p[99] else p[0] end
fn erase(p: buf<u8>, n: i32): unit = for i in 0 .. n do p[i] <- 0 done
fn clear(v: ref<vector>): unit requires valid(v->items, v->length) = fill(v->items, 0, v->length)
"""


class Headers(Scratch):
    def setUp(self):
        super().setUp()
        self.kc("--emit-c", self.write("lib.ir", LIBRARY))

    def compile(self, body, *flags, status=0, compiler=("gcc", "-std=c11")):
        self.write("caller.c", f'#include "Lib.h"\nint main(void) {{\n{body}\n}}\n')
        return self.call(*compiler, "-O2", *WARNINGS, *flags, "-I", "out", "-c", "caller.c", status=status).stderr

    def test_comments_give_extents_writes_and_overlap(self):
        header = self.read("out/Lib.h")
        self.assertIn(" * Extents: dst[n], src[n].\n * Writes: dst.\n * Must not overlap: dst and src.\n", header)
        self.assertRegex(header, r"v->items\[v->length\]\.\n \* Writes: v->items\.\n")

    def test_a_short_array_draws_a_warning(self):
        for body in ["uint8_t a[4], b[8] = {0}; Lib_copy(a, b, 8); return a[0];",
                     "uint8_t a[8], b[4] = {0}; Lib_copy(a, b, 8); return a[0];",
                     "uint8_t key[16], seed[16] = {0}; Lib_derive(key, seed); return key[0];",
                     "uint32_t out[1]; return (int)Lib_checksum(out, 2);"]:
            with self.subTest(body=body):
                self.assertRegex(self.compile(body, status=1), "stringop-over")
                self.compile(body, "-DKC_NO_ANNOTATIONS")

    def test_a_correct_caller_draws_none(self):
        body = """uint8_t a[8], b[8] = {0}, key[32], seed[16] = {0};
                  uint32_t out[2];
                  Lib_copy(a, b, 8);
                  Lib_copy(NULL, NULL, 0);
                  Lib_derive(key, seed);
                  Lib_erase(b, -1);
                  a[0] = (uint8_t)(Lib_optional(NULL, 5) + Lib_maybe_long(b, false));
                  return a[0] + key[0] + (int)Lib_checksum(out, 2);"""
        for compiler in [("gcc", "-std=c11"), ("clang", "-std=c11"), ("g++", "-xc++"), ("clang++", "-xc++")]:
            with self.subTest(compiler=compiler):
                self.compile(body, compiler=compiler)

    def test_checked_c_asks_no_caller_for_what_only_some_need(self):
        self.kc("--emit-c", "--dialect=checked-c", "lib.ir")
        self.assertIn("Lib_maybe_long(const uint8_t *p, ", self.read("out/Lib.h"))

    def test_checked_c_gives_an_external_an_interop_type(self):
        self.write("ext.ir", "module Ext\nval send(p: cbuf<u8>, n: u32): unit requires valid(p, n) modifies none\n")
        self.kc("--emit-c", "--dialect=checked-c", "ext.ir")
        self.assertRegex(self.read("out/Ext.h"), r"const uint8_t \*p : itype\(_Array_ptr<const uint8_t>\) count\(n\)")


if __name__ == "__main__":
    main()
