#!/usr/bin/env python3
"""An object has one address and one initialiser, however the program is laid out in files.

usage: test_addresses.py KC
"""

import itertools

from harness import BUILDS, WARNINGS, Scratch, main
from krml_builder import (BOOL, I32, U32, Con, buf, call, constant, create, function, number, op, read, seq, to_json,
                          to_marshal, top, write)

SHARED = """module Shared
fn next(x: u32): u32 = x +% 1
let table: ibuf<u8> = icreateL[1, 2]
let only_read: ibuf<u16> = icreateL[3, 4]
fn local_table(): ibuf<u8> = icreateL[5, 6]

module Other
fn next(): fn(u32) -> u32 = Shared.next
fn table(): ibuf<u8> = Shared.table
fn local_table(): ibuf<u8> = Shared.local_table()

module Main
fn main(): i32 =
  if Other.next() == Shared.next && Other.table() == Shared.table && Other.local_table() == Shared.local_table() &&
     Shared.only_read[1] == 4
  then 0 else 1 end
"""


def main_checking(name, expected):
    holds = op("Eq", top(name), number(expected))
    return function("App.main", [], I32, Con("EIfThenElse", holds, number(0, "Int32"), number(1, "Int32")))


class Addresses(Scratch):
    def runs(self, *inputs, out="out"):
        self.kc("--emit-c", *inputs, "-o", out)
        self.call(*BUILDS[-1], "-std=c11", *WARNINGS, "-I", out, *self.sources(out), "-o", "program")
        self.call("./program")

    def test_what_is_compared_leaves_a_static_header(self):
        self.runs(self.write("all.ir", SHARED), "--static-header", "Shared")
        self.assertRegex(self.read("out/Shared.h"), r"static const uint16_t Shared_only_read\[2\]")

    def test_a_bundle_keeps_the_effects_of_the_globals_that_it_hides(self):
        source = self.write("all.ir", """module State
            let mutable count: u32 = 0
            module Plugin
            let registered: unit = State.count <- 1
            module Main
            fn main(): i32 = if State.count == 1 then 0 else 1 end
        """)
        self.runs(source, "--bundle", "Main=State,Plugin")

    def test_a_library_replaces_a_function_that_is_marked_for_substitution(self):
        source = self.write("all.ir", """@extracted module Device
            @substitute fn status(): i32 = 1
            module Main
            fn main(): i32 = Device.status()
        """)
        self.write("out/device.c", '#include "Device.h"\nint32_t Device_status(void) { return 0; }\n')
        self.runs(source, "--library", "Device")

    def test_modules_are_initialised_by_dependency_in_any_file_order(self):
        modules = {
            "Base": [constant("Base.t", buf(U32), create(number(0), 1, "Eternal"), ["Substitute"])],
            "Lib": [constant("Lib.ready", BOOL, seq(write(top("Base.t"), 0, number(5)), Con("EBool", True))),
                    function("Lib.get", [], U32, read(top("Base.t")), ["Substitute"])],
            "App": [constant("App.x", U32, call("Lib.get", Con("EUnit"))), main_checking("App.x", 5)],
        }
        for i, order in enumerate(itertools.permutations(modules)):
            encode = (to_json, to_marshal)[i % 2]
            files = [self.write(f"{name}.krml", encode([(name, modules[name])])) for name in order]
            self.runs(*files, *(["--bundle", "App+Lib+Base="] if i % 3 == 0 else []), out=f"out{i}")


main()
