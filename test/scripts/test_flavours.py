#!/usr/bin/env python3
"""The cases that run give the same answers in each flavour of C, with no warning."""

import re

from harness import ROOT, WARNINGS, Scratch, main

# A flavour may rename what the C text of a case, or the C file beside it, defines.
CASES = [case for folder in ["codegen", "lowering", "semantics", "tidy"]
         for case in sorted((ROOT / "test/cases" / folder).glob("*.ir"))
         if "fn main()" in case.read_text() and not re.search("//! aborts|#define", case.read_text())
         and not case.with_suffix(".c").exists()]
# This case declares `rand`, and C++ needs the library's declaration to come first.
LIBRARY_FIRST = ["-add-early-include", "Huge:<stdlib.h>"]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


class Flavours(Scratch):
    def check(self, flags, compiler):
        """As one program, whose `main` runs that of each case."""
        names = [f"case{number}" for number in range(len(CASES))]
        inputs = [self.write(f"{name}.ir", case.read_text().replace("fn main(", f'@name("{name}") fn {name}('))
                  for name, case in zip(names, CASES)]
        self.kc_krml("-skip-compilation", "-skip-makefiles", "-minimal", "-warn-error", "-6-9", "-tmpdir", "out",
                     *LIBRARY_FIRST, *flags, *inputs)
        start_up = re.search(r"void (\w+)\(void\);", self.read("out/krmlinit.h"))[1]
        declarations = "".join(f"int {name}(void);\n" for name in names)
        runs = "".join(f"  if ({name}() != 0) return {number + 1};\n" for number, name in enumerate(names))
        self.write("all.c", f"void {start_up}(void);\n{declarations}"
                            f"int main(void) {{\n  {start_up}();\n{runs}  return 0;\n}}\n")
        self.call(*compiler, "-r", *self.sources(), "-o", "cases.o")
        self.call("gcc", *(flag for flag in compiler if flag in SANITIZERS), "all.c", "cases.o", "-o", "cases")
        self.call("./cases")

    def test_c89(self):
        self.check(["-fc89"], ["gcc", "-std=c89", "-Wall", "-Wextra", "-Wdeclaration-after-statement", "-Wvla",
                               "-Werror", *SANITIZERS])

    def test_c_may_pass_one_record_as_a_value_and_as_a_pointer(self):
        self.kc_krml("-skip-compilation", "-minimal", "-tmpdir", "out", "-fnostruct-passing", self.write("m.ir", """
            module M
            type point = { mutable x: u32, y: u32 }
            fn move(was: point, p: ref<point>, last: ref<u32>, keeps: bool): unit requires disjoint(p, last) =
              p->x <- 5; if keeps then *last <- was.x end
        """))
        self.write("client.c", """#include "M.h"
            int main(void) { M_point p = {1, 2}; uint32_t last = 0; M_move(&p, &p, &last, true); return last != 1; }
        """)
        self.call("gcc", "-O2", "-Iout", *WARNINGS, "client.c", *self.sources())
        self.call("./a.out")
        explained = self.kc_krml("--explain", "-fnostruct-passing", "m.ir").stdout
        self.assertIn("not restrict: the function passes a record through a pointer", explained)
        self.assertIn(" 0 restrict", explained)

    def test_a_constant_that_needs_an_extension_is_reported(self):
        for flag, compiler in [("--c89", ["gcc", "-std=c89"]), ("--c++17", ["g++", "-xc++", "-std=c++17"])]:
            with self.subTest(flag=flag):
                said = self.kc("--emit-c", flag, ROOT / "test/cases/codegen/constants.ir").stderr
                # Two globals and an `ibuf`. The stack buffer stays on the stack.
                self.assertEqual(said.count("needs an extension"), 3, said)
                self.call(*compiler, "-pedantic-errors", *self.sources())
                self.call("./a.out")

    def test_a_record_macro_is_standard_cxx(self):
        self.kc("--emit-c", "--c++", self.write("m.ir", """module M
            type pair = { a: u32, b: u32 }
            @macro let origin: pair = pair { a = 1, b = 2 }
            fn second(p: pair): u32 = p.b
            fn main(): i32 = if second(origin) == 2 then 0 else 1 end
        """))
        self.call("g++", "-xc++", "-std=c++20", "-pedantic-errors", *self.sources())
        self.call("./a.out")

    def test_nothing_is_left_unused_by_an_ifdef(self):
        self.kc_krml("-skip-compilation", "-minimal", "-tmpdir", "out", "-fc++-compat", "-goto_for_early_return",
                     self.write("m.ir", """module M
            @ifdef val wide: bool
            type pair = { a: u32, b: u32 }
            fn sum(p: pair): u32 = p.a + p.b
            fn chosen(x: u32): u32 = 1 + (if wide then sum(pair { a = x, b = x }) else x end)
            fn tested(x: u32): bool = wide && sum(pair { a = x, b = x }) == 2
            fn early(x: u32): u32 = if wide then if x == 0 then return 1 end end; x
            fn stored(p: buf<u8>, n: u32): unit =
              if wide then for i in 0 .. n do (p as buf<u32>)[i] <- create(i, n)[0] done end
        """))
        for wide in "01":
            self.call("g++", "-xc++", "-std=c++20", *WARNINGS, f"-DM_WIDE={wide}", "-fsyntax-only", "out/M.c")

    def test_declarations_stay_under_their_ifdef(self):
        self.write("vec.h", """#if M_WIDE
            typedef struct { int lanes[4]; } Vec_wide;
            static inline Vec_wide Vec_zero(void) { Vec_wide zero = {{0}}; return zero; }
            #endif\n""")
        self.write("m.ir", """@extracted module Vec
            val zero(): Vec.wide
            @extracted module M
            @ifdef val wide: bool
            @ifdef val narrow: bool
            val absent(x: u32): u32
            @noinline fn call(i: u32): u32 = if wide then let t = createL[absent, absent] in t[i](i) else 0 end
            @noinline fn store(p: buf<u8>): unit =
              if narrow then (p as buf<u32>)[0] <- 1
              elif wide then scope let v = create(Vec.zero(), 2) in (p as buf<Vec.wide>)[0] <- v[p[0]] end
              end;
              (p as buf<u32>)[1] <- 2
            fn main(): i32 = let p = create(0u8, 16) in store(p); (call(0) + (p as buf<u32>)[1]) as i32 - 2
        """)
        self.write("absent.c", "unsigned M_absent(unsigned x) { return x; }\n")
        for flags in [[], ["--c89"]]:
            self.kc("--emit-c", "--drop", "Vec", "--add-early-include", '"vec.h"', "m.ir", *flags)
            for configuration in [[], ["-DM_NARROW=1"], ["-DM_WIDE=1", "absent.c"]]:
                with self.subTest(flags=flags, configuration=configuration):
                    self.call("gcc", *WARNINGS, "-I.", *configuration, *self.sources())
                    self.call("./a.out")

    def test_cxx20(self):
        self.check(["-fc++-compat"], ["g++", "-xc++", "-std=c++20", "-Wall", "-Wextra", "-Wvla", "-Werror"])

    def test_cxx17(self):
        self.check(["-fc++17-compat"], ["g++", "-xc++", "-std=c++17", "-Wall", "-Wextra", "-Wvla", "-Werror"])

    def test_structs_by_reference(self):
        self.check(["-fnostruct-passing", "-fnoanonymous-unions", "-fnoshort-enums"], ["gcc", "-O1", *WARNINGS])

    def test_one_return(self):
        self.check(["-goto_for_early_return", "-finitialize-locals", "-fline-comments", "-fmicrosoft"],
                   ["clang", "-DBOOLEAN=uint8_t", *WARNINGS, "-Wvla"])

    def test_pairs_of_words_and_alloca(self):
        self.check(["-falloca", "-fnocompound-literals", "-fcast-allocations"],
                   ["gcc", "-O2", "-DKRML_VERIFIED_UINT128", *WARNINGS, "-Wvla"])

    def test_operators_on_128_bits(self):
        self.check(["-fbuiltin-uint128", "-O0"], ["clang", *WARNINGS])


if __name__ == "__main__":
    main()
