#!/usr/bin/env python3
"""Where C's meaning is not the source's, the generated code keeps the source's."""

import re
import shutil
import subprocess

from harness import WARNINGS, Scratch, main

ENDLESS = """module Spin
    @noinline fn by_twos(start: u32): u32 =
      let mutable i = start in while i != 0 do i <- i -% 2 done; 0
    @noinline fn nested(start: u32): u32 =
      for k in 0 .. start do
        let mutable i = start in while true do if i == 0 then break end; i <- i *% 3 done
      done; 0
    @noinline fn skips_its_step(start: u32): u32 =
      let mutable i = start in while i < 9 do if i == 1 then continue end; i <- i + 1 done; 0
    @noinline fn chases(start: u32): u32 =
      let mutable i = 0 in let mutable n = start in while i != n do i <- i +% 1; n <- n +% 1 done; 0
    private fn tail(i: u32): u32 = if i == 0 then 0 else tail(i -% 2) end
    @noinline fn tail_calls(start: u32): u32 = for k in 0 .. start do let _ = tail(start) in () done; 0
    private fn ping(i: u32): u32 = if i == 0 then 0 else pong(i -% 1) end
    private fn pong(i: u32): u32 = ping(i -% 1)
    @noinline fn mutual(start: u32): u32 = ping(start)
"""
VECTOR = "typedef int Vec_wide __attribute__((vector_size(128), aligned(128)));\n"


class Semantics(Scratch):
    def build(self, compiler, *more):
        self.call(*compiler, "-I.", "-Iout", *self.sources(), *more, "-o", "program")

    def need(self, *tools):
        for tool in tools:
            if not shutil.which(tool):
                self.skipTest(f"{tool} is not installed")

    def test_what_never_ends_is_not_dropped(self):
        names = re.findall(r"@noinline fn (\w+)", ENDLESS)
        self.write("client.c", '#include "Spin.h"\nint main(int n, char **words) {\n  (void)n;\n' + "".join(
            f"  if (words[1][0] == '{i}') Spin_{name}(1);\n" for i, name in enumerate(names)) + "  return 0;\n}\n")
        self.kc("--emit-c", "--c++", self.write("m.ir", ENDLESS))
        for compiler in [["clang", "-std=c11"], ["clang++", "-xc++"], ["g++", "-xc++"]]:
            self.build([*compiler, "-O2"], "client.c")
            for i, name in enumerate(names):
                with self.subTest(compiler=compiler, name=name), self.assertRaises(subprocess.TimeoutExpired):
                    subprocess.run([self.folder / "program", str(i)], timeout=0.1)

    def test_vectors_are_aligned(self):
        self.write("vec.h", VECTOR)
        self.write("m.ir", """@extracted module State
            val look(p: buf<Vec.wide>): unit
            fn heap(n: u32): unit = let p = malloc_uninit(n) in look(p); free(p)
            fn stack(n: u32): unit = look(create_uninit(n)); for i in 0 .. n do look(create_uninit(i + 1)) done
        """)
        self.write("client.c", """#include "State.h"
            static int faults;
            void State_look(Vec_wide *p) { volatile uintptr_t at = (uintptr_t)p; faults += !at || at % 128; }
            int main(void) { State_heap(3); State_heap(5); State_stack(4); return faults; }
        """)
        self.write("hooks.h", "#include <stdlib.h>\n")
        self.kc("--emit-c", "--c89", "m.ir", "--add-early-include", '"vec.h"')
        own = ["-include", "mm_malloc.h", "-DKRML_ALIGNED_MALLOC(a,n)=_mm_malloc(n,a)", "-DKRML_ALIGNED_FREE=_mm_free"]
        for flags in [["-std=c89"], ["-std=gnu99"], ["-std=c11"], ["-std=c99", "-ffreestanding", "-include", "hooks.h"],
                      ["-std=gnu99", *own]]:
            with self.subTest(flags=flags):
                self.build(["gcc", "-Wall", "-Werror", *flags], "client.c")
                self.call("./program")

    def test_a_pointer_in_a_value_of_cs_may_be_written(self):
        self.write("handle.h", "#include <stdint.h>\ntypedef struct { uint8_t *p; } Lib_handle;\n")
        self.kc("--emit-c", "--add-include", '"handle.h"', self.write("m.ir", """@extracted module Hid
            val wrap(p: buf<u8>): Lib.handle modifies none
            val poke(h: Lib.handle): unit
            private let poked: buf<u8> = createL[1u8, 2]
            private let returned: buf<u8> = createL[1u8, 2]
            fn give(): Lib.handle = wrap(returned)
            fn go(): i32 = poke(wrap(poked)); (poked[0] | returned[0]) as i32
        """))
        self.build(["gcc", "-O2"], self.write("client.c", """#include "Hid.h"
            Lib_handle Hid_wrap(const uint8_t *p) { Lib_handle h = { (uint8_t *)p }; return h; }
            void Hid_poke(Lib_handle h) { h.p[0] = 0; }
            int main(void) { Hid_give().p[0] = 0; return Hid_go(); }
        """))
        self.call("./program")

    def test_c_may_cast_a_pointer_on_each_way_back(self):
        ways = {
            "context": ("val keep(p: buf<u64>): unit\nval back(): buf<any>\n"
                        "fn hand(c: ref<pair>): buf<any> = c as buf<any>", "keep(p); by_record(p, back() as ref<pair>)",
                        "static void *kept;\nvoid M_keep(uint64_t *p) { kept = p; }\n"
                        "void *M_back(void) { return kept; }"),
            "field": ("val back(p: buf<u64>, out: ref<view>): unit",
                      "let v = createL[view { halves = null, count = 0 }] in back(p, v); by_halves(p, v->halves)",
                      "void M_back(uint64_t *p, M_view *out) { out->halves = (uint32_t *)p; }"),
            "callback": ("val back(p: buf<u64>, f: fn(buf<u64>, buf<u32>) -> u64): u64", "back(p, by_halves)",
                         "uint64_t M_back(uint64_t *p, uint64_t (*f)(uint64_t *, uint32_t *)) {"
                         " return f(p, (uint32_t *)p); }"),
            "function pointer": ("val back(): fn(buf<u64>) -> buf<any>", "by_halves(p, back()(p) as buf<u32>)",
                                 "static void *same(uint64_t *p) { return p; }\n"
                                 "void *(*M_back(void))(uint64_t *) { return same; }"),
        }
        for way, (declarations, body, definition) in ways.items():
            with self.subTest(way=way):
                self.kc("--emit-c", self.write("m.ir", f"""module M
                    type pair = {{ mutable a: u32, mutable b: u32 }}
                    type view = {{ mutable halves: buf<u32>, count: u32 }}
                    {declarations}
                    @noinline fn by_record(p: buf<u64>, q: ref<pair>): u64 = p[0] <- 1; q->a <- 0; q->b <- 0; p[0]
                    @noinline fn by_halves(p: buf<u64>, q: buf<u32>): u64 = p[0] <- 1; q[0] <- 0; q[1] <- 0; p[0]
                    fn main(): i32 = let p = createL[0u64] in ({body}) as i32
                """))
                self.build(["gcc", "-O2", *WARNINGS], self.write("client.c", f'#include "M.h"\n{definition}\n'))
                self.call("./program")

    def test_loops_in_headers_survive_gcc_12(self):
        body = """(a: buf<u8>, n: u32): unit requires valid(a, 3 * n) =
            for i in 1 .. n do a[i] <- (a[3 * i + 1] & a[i]) *% a[n - 1 - i] *% a[3 * i] +% a[3 * i + 2] done\n"""
        self.kc("--emit-c", "--static-header", "Sh",
                self.write("m.ir", f"module Sh\n@noinline fn kept{body}fn plain{body}@must_inline fn forced{body}"))
        self.write("client.c", '#include "Sh.h"\n#include <string.h>\nuint32_t count = 4;\n' + "".join(
            f"__attribute__((noinline)) static void {name}(uint8_t *b, uint32_t n) {{ Sh_{name}(b, n); }}\n"
            for name in ["kept", "plain", "forced"]) + """int main(void) {
              uint8_t b[3][12];
              memset(b, 1, sizeof b);
              kept(b[0], count), plain(b[1], count), forced(b[2], count);
              return b[0][1] != 2 || b[1][1] != 2 || b[2][1] != 2;
            }""")
        for level in ["-O1", "-O2"]:
            self.build(["gcc", level, *WARNINGS], "client.c")
            self.call("./program")

    def floats(self):
        self.kc("--emit-c", "--static-header", "Inline", self.write("m.ir", """module Inline
            @must_inline fn fused(a: f64, b: f64, c: f64): f64 = a * b + c
            fn looped(a: buf<u8>, n: u32, x: f64, y: f64): f64 requires valid(a, 3 * n) =
              for i in 1 .. n do a[i] <- (a[3 * i + 1] & a[i]) *% a[n - 1 - i] *% a[3 * i] +% a[3 * i + 2] done;
              x * x + y
            module Real
            @must_inline private fn absorbed(a: f64, b: f64): f64 = a + b - a
            fn first(p: buf<f64>): f64 = absorbed(p[0], p[1])
            fn fused(a: f32, b: f32, c: f32): f32 = let product = a * b in product + c
            fn is_tenth(a: f64): bool = a == 0.1
        """))
        return self.write("client.c", """#include "Inline.h"
            #include "Real.h"
            volatile double near = 1 + 0x1p-30, tenth = 0.1;
            volatile uint32_t count = 4;
            int main(void) {
              double p[] = {1e16, 1};
              uint8_t b[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
              if (Inline_looped(b, count, near, -1 - 0x1p-29) != 0 || b[1] != 2)
                return 2;
              return Inline_fused(near, near, -1 - 0x1p-29) != 0 || Real_first(p) != 0 || !Real_is_tenth(tenth) ||
                     Real_fused(1 + 0x1p-13f, 1 + 0x1p-13f, -1 - 0x1p-12f) != 0;
            }\n""")

    def test_floats_are_not_fused(self):
        self.need("qemu-x86_64")
        client = self.floats()
        for compiler in ["gcc", "clang"]:
            with self.subTest(compiler=compiler):
                self.build([compiler, "-O2", "-mfma", *WARNINGS], client)
                self.call("qemu-x86_64", "-cpu", "max", "./program")

    def test_floats_keep_no_extra_bits(self):
        self.need("i686-linux-gnu-gcc", "qemu-i386")
        client = self.floats()
        for flags in [["-O0", "-std=c11"], ["-O2"]]:
            with self.subTest(flags=flags):
                self.build(["i686-linux-gnu-gcc", "-static", *flags, *WARNINGS], client)
                self.call("qemu-i386", "./program")

    def test_start_up_that_needs_no_client_runs_by_itself_and_once(self):
        self.kc("--emit-c", self.write("m.ir", """module Lib
            let mutable runs: u32 = 0
            let words: usize = runs <- runs + 1; size_of::<usize>()
        """))
        self.build(["gcc", *WARNINGS], self.write("client.c", """#include "Lib.h"
            #include "krmlinit.h"
            int main(void) {
              const size_t before = Lib_words;
              krmlinit_globals();
              return before != sizeof(size_t) || Lib_runs != 1;
            }"""))
        self.call("./program")

    def test_start_up_waits_for_a_client_that_it_depends_on(self):
        self.kc("--emit-c", self.write("m.ir", "module Lib\nval setting: u32\nlet copy: u32 = setting +% 1\n"))
        self.build(["gcc", *WARNINGS], self.write("client.c", """#include "Lib.h"
            #include "krmlinit.h"
            uint32_t Lib_setting;
            int main(void) { Lib_setting = 4; krmlinit_globals(); return Lib_copy != 5; }"""))
        self.call("./program")

    def test_start_up_is_linked_from_an_archive_and_precedes_other_constructors(self):
        self.kc("--emit-c", self.write("m.ir", """module Lib
            let mutable runs: u32 = 0
            let words: usize = runs <- runs + 1; size_of::<usize>()
        """))
        self.call("gcc", "-O2", *WARNINGS, "-c", *self.sources())
        self.call("ar", "rc", "lib.a", "Lib.o", "krmlinit.o")
        self.call("gcc", "-Iout", self.write("client.c", """#include "Lib.h"
            static size_t early;
            __attribute__((constructor)) static void look(void) { early = Lib_words; }
            int main(void) { return early != sizeof(size_t); }"""), "lib.a", "-o", "program")
        self.call("./program")

    def library(self, name, value, *flags):
        """Its one global is set at start-up."""
        self.write(f"{name}.ir", f"""module {name}
            val setting: u32
            private fn bits(bytes: usize): u32 = 8 * bytes as u32
            private let table: u32 = {value}
            fn get(): u32 = table
        """)
        if "-tmpdir" in flags:
            self.kc_krml("-skip-compilation", "-minimal", "-warn-error", "-9", f"{name}.ir", *flags)
        else:
            self.kc("--emit-c", f"{name}.ir", "-o", name, *flags)

    def test_libraries_that_start_by_themselves_share_a_program(self):
        self.write("client.c", """#include "A/A.h"
            #include "B/B.h"
            int main(void) { return A_get() != 8 * sizeof(size_t) || B_get() != A_get(); }""")
        for name in "AB":
            self.library(name, "bits(size_of::<usize>())")
            self.call("gcc", "-O2", *WARNINGS, "-fPIC", "-shared", *self.sources(name), "-o", f"{name}.so")
        for inputs in [["./A.so", "./B.so"], [*self.sources("A"), *self.sources("B")]]:
            with self.subTest(inputs=inputs):
                self.call("gcc", *WARNINGS, "client.c", *inputs, "-o", "program")
                self.call("./program")

    def test_libraries_whose_start_up_is_renamed_share_a_program(self):
        self.write("client.c", """#include "A/A.h"
            #include "B/B.h"
            uint32_t A_setting = 1, B_setting = 2;
            void start_A(void), start_B(void);
            int main(void) { start_A(); start_B(); return A_get() != 1 || B_get() != 2; }""")
        for flags in [["-tmpdir"], ["--static-header"]]:
            with self.subTest(flags=flags):
                for name in "AB":
                    self.library(name, "setting", *flags, name)
                    self.call("gcc", *WARNINGS, f"-Dkrmlinit_globals=start_{name}", "-r", *self.sources(name),
                              "-o", f"{name}.o")
                self.call("gcc", *WARNINGS, "client.c", "A.o", "B.o", "-o", "program")
                self.call("./program")

    def test_a_macro_of_the_users_has_its_declared_type(self):
        self.kc("--emit-c", self.write("m.ir", """module M
            @macro val small: u32
            @macro val one: u64
            @macro val half: f64
            @macro val twice(x: u8): u32
            fn main(): i32 =
              let wraps = (small -% 6) / 2 == 0x7fffffff && (twice(1) -% 3) as u64 == 0xffffffff in
              if wraps && (one << 40) >> 39 == 2 && half / (half + half) == 0.5 then 0 else 1 end
        """))
        self.build(["gcc", *WARNINGS, "-DM_SMALL=5", "-DM_ONE=1", "-DM_HALF=1", "-DM_TWICE(x)=(2 * (x))"])
        self.call("./program")

    def test_a_macro_of_the_users_may_be_a_variable(self):
        self.kc("--emit-c", "--add-include", "<errno.h>", self.write("m.ir", """@extracted module M
            @macro val error: i32
            fn main(): i32 = error <- 3; let p = &error in *p <- *p + 1; error <- error + 1; error
        """))
        self.build(["gcc", *WARNINGS, "-DM_ERROR=errno"])
        self.call("./program", status=5)

    def test_a_client_that_forgets_start_up_is_stopped(self):
        self.write("m.ir", """module Lib
            val setting: u32
            let copy: u32 = setting +% 1
            let table: buf<u32> = createL[setting, 2]
            fn number(): u32 = copy
            fn element(): u32 = table[0]
            fn constant(): u32 = 1
        """)
        self.write("client.c", """#include "Lib.h"
            #include "krmlinit.h"
            uint32_t Lib_setting = 4;
            int main(int n, char **words) {
              if (Lib_constant() != 1) return 1;
              if (n == 3) krmlinit_globals();
              return words[1][0] == 'n' ? Lib_number() != 5 : Lib_element() != 4;
            }""")
        for flags in [[], ["--static-header", "Lib"]]:
            self.kc("--emit-c", "m.ir", *flags)
            self.build(["gcc", "-O2", *WARNINGS], "client.c")
            for name in ["number", "element"]:
                self.call("./program", name, "started")
                self.assertIn("call krmlinit_globals", self.call("./program", name, status=-6).stderr)

    def test_realloc_does_not_guess_the_length_of_a_buffer_of_cs(self):
        self.kc("--emit-c", self.write("m.ir", """module Vec
            fn resize(p: buf<u8>, n: u32, m: u32): buf<u8> requires valid(p, n) frees p = realloc(p, 9, m)
        """))
        self.write("client.c", """#include "Vec.h"
            #include "kc_lengths.h"
            #include <string.h>
            int main(int n, char **words) {
              uint8_t *p = memset(malloc(4), 7, 4);
              const int count = atoi(words[2]);
              int i;
              if (n == 4) p = kc_note_bytes(p, 4);
              p = Vec_resize(p, (uint32_t)atoi(words[1]), (uint32_t)count);
              for (i = 0; i < count; i++)
                if (p[i] != (i < 4 ? 7 : 9)) return 1;
              return 0;
            }""")
        self.build(["gcc", "-O2", *WARNINGS], "client.c")
        self.call("./program", 1, 8, "noted")
        self.call("./program", 3, 2)
        self.assertIn("kc_note_bytes", self.call("./program", 1, 8, status=-6).stderr)
        self.build(["gcc", "-O2", "-DKC_VALID_IS_WHOLE_LENGTH", *WARNINGS], "client.c")
        self.call("./program", 4, 8)

    def test_a_buffer_whose_length_cannot_be_noted_goes_back_to_its_allocator(self):
        self.write("vec.h", VECTOR + """#include <stdlib.h>
            extern int released;
            #define KRML_ALIGNED_MALLOC(alignment, bytes) ((char *)aligned_alloc(alignment, bytes + 128) + 128)
            #define KRML_ALIGNED_FREE(memory) (released++, free((char *)memory - 128))
        """)
        self.kc("--emit-c", "--add-early-include", '"vec.h"', self.write("m.ir", """@extracted module State
            fn make(n: u32): buf<Vec.wide> = malloc_uninit(n)
            fn grow(p: buf<Vec.wide>): buf<Vec.wide> = realloc(p, p[0], 9)
        """))
        self.build(["gcc", "-DKRML_HOST_CALLOC(n,size)=NULL"], self.write("client.c", """#include "State.h"
            int released;
            int main(void) { return State_make(2) != NULL || released != 1; }"""))
        self.call("./program")

    def test_inlining_does_not_keep_stack_memory(self):
        self.kc("--emit-c", "--alloca", self.write("m.ir", """module Steps
            @must_inline private fn step(n: u32, k: u32): u32 = let b = create(k, n) in b[k % n] <- 3; b[(k / 2) % n]
            @noinline fn run(n: u32): u32 = let mutable s = 0 in for i in 0 .. 100000 do s <- s +% step(n, i) done; s
            let mutable size: u32 = 100
            fn main(): i32 = if run(size) == 7 then 1 else 0 end
        """))
        self.build(["gcc", "-O2", *WARNINGS])
        self.call("./program")

    def test_a_size_that_a_proof_uses_is_checked(self):
        self.kc("--verify", "--emit-c", self.write("m.ir", """module M
            type wide = { flag: u8, value: u128 }
            fn last(p: buf<u8>): u8 requires valid(p, size_of::<wide>()) = p[31]
        """))
        self.call("gcc", "-fsyntax-only", *WARNINGS, "out/M.c")
        refused = self.call("gcc", "-DKRML_VERIFIED_UINT128", "-fsyntax-only", "out/M.c", status=1)
        self.assertIn("proofs_need_the_size_of_M_wide", refused.stderr)

    def test_null_is_never_moved(self):
        self.kc("--emit-c", self.write("m.ir", """module Nul
            let mutable calls: u32 = 0
            @noinline fn none(): u32 = calls <- calls + 1; 0
            @noinline fn at(p: buf<u32>, i: u32, n: u32): buf<u32> requires valid(p, n) && i <= n = offset(p, i)
            @noinline fn twice(p: cbuf<u32>, i: u32): cbuf<u32> = sub(offset(p, i), none(), i / 2)
            @noinline fn apart(p: buf<u32>, q: buf<u32>): isize = difference(p, q)
            @noinline fn empty(p: buf<u32>, i: u32): unit =
              blit(p, i, p, i, i); fill(offset(p, i), 1, i); wipe(offset(p, i), i)
            fn main(): i32 =
              let words = createL[1, 2, 3] in
              empty(null, 0);
              let stay = at(null, 0, 0) == null && twice(null, 0) == null && apart(null, null) == 0 in
              let move = at(words, 1, 3)[0] == 2 && twice(words, 2)[0] == 3 && apart(offset(words, 2), words) == 2 in
              if stay && move && calls == 2 then 0 else 1 end
        """))
        self.build(["clang", "-O1", "-fsanitize=undefined", "-fno-sanitize-recover=all", *WARNINGS])
        self.call("./program")

    def test_a_function_pointer_may_have_the_name_of_a_library_macro(self):
        self.kc("--emit-c", "--add-include", "<endian.h>", self.write("m.ir", """module Macros
            type order = { htobe32: fn(u32) -> u32, bits: u32 }
            private fn same(x: u32): u32 = x
            @noinline fn by_parameter(be32toh: fn(u32) -> u32): u32 = be32toh(1)
            @noinline fn by_field(o: ref<order>): u32 = (o->htobe32)(1)
            fn main(): i32 =
              let o = createL[order { htobe32 = same, bits = 32 }] in
              if by_parameter(same) == 1 && by_field(o) == 1 then 0 else 1 end
        """))
        self.build(["gcc", *WARNINGS])
        self.call("./program")

    def test_a_macro_may_depend_on_an_ifdef(self):
        self.kc("--emit-c", self.write("m.ir", """module M
            @ifdef val fast: bool
            @macro let slow: bool = !fast
            @ifdef val wide: bool
            @macro let mixed: bool = fast != wide
            fn main(): i32 = (if slow then 4 else 0 end) + (if mixed then 80 else 0 end)
        """))
        for flags, status in [([], 4), (["-DM_FAST=1"], 80)]:
            self.build(["gcc", *WARNINGS, *flags])
            self.call("./program", status=status)


if __name__ == "__main__":
    main()
