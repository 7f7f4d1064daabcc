#!/usr/bin/env python3
"""The names and layouts that C clients of KaRaMeL's output rely on. Each test builds such a client."""

from harness import WARNINGS, Scratch, main


class Abi(Scratch):
    def translate(self, text, *flags):
        self.kc_krml(self.write("m.ir", text), "-skip-compilation", "-silent", "-tmpdir", "out", *flags)

    def holds(self, declarations, *facts, header="M.h"):
        """Each fact is a C expression."""
        checks = "".join(f"  assert({fact});\n" for fact in facts)
        self.write("client.c", f'#include "{header}"\n#include <assert.h>\n{declarations}\n'
                               f"int main(void) {{\n{checks}}}\n")
        include = self.kc_krml("-locate-include").stdout.strip()
        self.call("cc", "-std=c11", *WARNINGS, "-I.", "-Iout", "-I", include, *self.sources(), "client.c")
        self.call("./a.out")

    def test_phantom_type_parameters_make_nothing_generic(self):
        self.translate("""@extracted module M
            type sum_st<n> = fn(buf<u8>, u32) -> u32
            type chain<n> = { value: u32, next: buf<chain<n>> }
            type keyed<n, a> = { key: u32, value: a }
            fn odd<n>(c: buf<chain<n>>): u32 = if c == null then 0 else even::<n>(c[0].next) end
            fn even<n>(c: buf<chain<n>>): u32 = if c == null then 0 else c[0].value + odd::<n>(c[0].next) end
            fn size<a>(nothing: unit): usize = size_of::<a>()
            fn size_through<a>(nothing: unit): usize = size::<a>(())
            fn sizes(k: keyed<bool, u8>): usize = size_through::<u16>(()) + size_through::<u64>(())
            fn first(b: buf<u8>, n: u32): u32 = b[0] as u32 + n + even::<u8>(null)
        """)
        self.holds("static M_chain last = {2, NULL}, head = {5, &last};\nstatic M_sum_st sum = M_first;",
                   "M_even(&head) == 5 && M_odd(&head) == 2", "sum((const uint8_t[]){7}, 1) == 8",
                   "M_sizes((M_keyed__uint8_t){0, 0}) == 10")

    def test_a_library_keeps_its_own_phantom_functions(self):
        self.translate("@extracted module L\nfn one<n>(nothing: unit): u32 = 1\n"
                       "@extracted module M\nfn f(nothing: unit): u32 = L.one::<u8>(())\n",
                       "-library", "L", "-bundle", "M=L")
        self.holds("uint32_t L_one;", "M_f() == 1")

    def test_an_array_that_c_defines_is_declared_as_one(self):
        self.translate("""@extracted module L
            type table = buf<u32>
            let listed: table = let b = createL[1, 2, 3] in b
            let zeros: buf<u32> = create(0, 4)
            let other: buf<u32> = listed
            val assumed: array<u32, 2>
            @extracted module M
            fn sum(nothing: unit): u32 = L.listed[2] + L.zeros[3] + L.other[0] + L.assumed[1]
        """, "-library", "L")
        self.holds("uint32_t L_listed[3] = {1, 2, 3}, L_zeros[4], *L_other = L_listed, L_assumed[2] = {0, 10};",
                   "M_sum() == 14")

    def test_a_library_buffer_of_unknown_shape_is_refused(self):
        self.write("l.ir", "module L\nlet k: u32 = 3\nlet b: buf<u32> = create(0, k + 1)\n")
        refused = self.kc_krml("l.ir", "-library", "L", "-skip-compilation", status=1)
        self.assertIn("may define `L.b` as an array or as a pointer", refused.stderr)

    def test_code_that_never_runs_may_use_an_erased_value_as_a_pointer(self):
        self.translate("""@extracted module M
            fn read(runs: bool, u: unit): u32 = if runs then (u as buf<u32>)[1] else 1 end
            fn moved(runs: bool, u: unit): u32 = if runs then offset(u as buf<u32>, 1)[0] else 2 end
            fn unmoved(runs: bool, u: unit): u32 = if runs then offset(u as buf<u32>, 0)[1] else 3 end
            fn write(runs: bool, u: unit): unit = if runs then (u as buf<u32>)[1] <- 2 end
        """)
        self.holds("", "(M_write(false), M_read(false) + M_moved(false) + M_unmoved(false) == 6)")

    def test_without_warning_27_such_a_buffer_is_a_pointer(self):
        self.translate("""@extracted module L
            fn make(nothing: unit): buf<u32> = malloc(0, 2)
            let b: buf<u32> = make(())
            @extracted module M
            fn second(nothing: unit): u32 = L.b[1]
        """, "-library", "L", "-warn-error", "-27")
        self.holds("static uint32_t cells[2] = {4, 5};\nuint32_t *L_b = cells;", "M_second() == 5")

    def test_a_private_external_of_one_file_is_declared_there(self):
        self.write("mine.h", "static inline uint32_t L_twice(uint32_t x) { return 2 * x; }\n")
        self.translate("@extracted module L\nval twice(x: u32): u32\n"
                       "@extracted module M\nfn f(x: u32): u32 = L.twice(x)\n",
                       "-bundle", "M=L", "-add-include", 'M.c:"mine.h"')
        self.assertNotIn("internal/M.h", self.files("out"))
        self.holds("", "M_f(4) == 8")

    def test_a_static_header_holds_only_the_globals_that_never_change(self):
        self.translate("""module H
            type box = { cells: array<u32, 2> }
            val seed(): u32
            let mutable count: u32 = 0
            let late: u32 = seed()
            let boxed: box = box { cells = [0, 0] }
            private let written: buf<u32> = create(0, 2)
            let passed: buf<u32> = create(0, 2)
            private fn set(p: buf<u32>): unit = p[0] <- 1000
            fn bump(): unit = count <- 1; written[1] <- 10; boxed.cells[0] <- 100; set(passed)
            fn total(): u32 = count + written[1] + boxed.cells[0] + passed[0] + late
            module Constants
            let k: u32 = 1
            let table: buf<u32> = createL[1, 2]
            module M
            fn f(): u32 = H.bump(); Constants.table[Constants.k]
        """, "-static-header", "H,Constants", "-warn-error", "-9")
        self.assertNotIn("Constants.c", self.files("out"))
        self.holds('#include "H.h"\n#include "krmlinit.h"\nuint32_t H_seed(void) { return 10000; }',
                   "(krmlinit_globals(), M_f() == 2)", "H_total() == 11111")

    def test_an_alias_of_a_specification_type_is_left_out(self):
        self.translate("@extracted module M\ntype bytes<n> = FStar.Seq.Base.seq<u8>\n"
                       "type hash = fn(bytes<unit>) -> u8\ntype word = u32\n")
        self.holds("", "sizeof(M_word) == 4")

    def test_c_may_do_more_than_the_code_that_it_replaces(self):
        self.write("mine.h", "#define M_FAST 1\nuint8_t D_peek(uint8_t *p);\n")
        self.translate("""@extracted module L
            fn peek(p: buf<u8>): u8 = p[0]
            @extracted module D
            fn peek(p: buf<u8>): u8 = p[0]
            @extracted module M
            @ifdef val fast: bool
            fn through(p: buf<u8>): u8 = L.peek(p); D.peek(p); p[0]
            fn either(p: buf<u8>): u8 = if fast then p[0] <- 7 end; p[0]
            @epilogue("void poke(void) { table[0] = 9; }")
            private let table: buf<u8> = createL[1, 2]
            fn first(nothing: unit): u8 = table[0]
        """, "-library", "L", "-drop", "D", "-add-include", '"mine.h"')
        self.holds("uint8_t L_peek(uint8_t *p) { return ++*p; }\nuint8_t D_peek(uint8_t *p) { return ++*p; }\n"
                   "void poke(void);\nstatic uint8_t byte;", "M_through(&byte) == 2", "M_either(&byte) == 7",
                   "(poke(), M_first() == 9)")

    def test_code_that_copies_a_lock_compiles_only_if_that_is_a_pointer(self):
        lock = "Steel.SpinLock.s_lock"
        for text, copies in [(f"fn keep(lock: {lock}): unit = ()", True),
                             (f"type box = {{ n: u32, lock: {lock} }}\nfn count(b: box): u32 = b.n", True),
                             (f"val make(): {lock}\nfn store(p: ref<{lock}>): unit = *p <- make()", True),
                             (f"fn same(p: ref<{lock}>): ref<{lock}> = p", False)]:
            self.write("m.ir", f"@extracted module M\n{text}\n")
            self.kc("--emit-c", "m.ir", "--add-include", '"mine.h"')
            for star in ["", "*"]:
                self.write("mine.h", f"typedef struct {{ void *held; }} {star}Steel_SpinLock_s_lock;\n")
                for compiler in [["gcc"], ["clang++", "-xc++"]]:
                    with self.subTest(text=text, star=star, compiler=compiler):
                        self.call(*compiler, "-Wall", "-Wextra", "-Werror", "-I.", "-fsyntax-only", "out/M.c",
                                  status=int(copies and not star))

    def test_microsoft_names_reach_the_comments_but_not_the_runtime(self):
        self.translate("""module M
            fn clear(dst_buf: buf<u8>, n: u32): unit requires valid(dst_buf, n) = fill(dst_buf, 0, n)
            fn size(s: string): u32 = FStar.Bytes.len(FStar.Bytes.utf8_encode(s))
        """, "-fmicrosoft")
        self.assertIn(" * Extents: DstBuf[N].\n * Writes: DstBuf.\n", self.read("out/M.h"))
        self.holds("", 'MSize("abc") == 3')

    def test_no_local_hides_a_linux_integer(self):
        self.write("linux.h", "#include <stdint.h>\ntypedef int8_t s8;\ntypedef uint32_t u32;\n")
        self.translate("module M\nfn low(s8: u32): i8 = s8 as i8\n", "-flinux-ints", "-add-include", '"linux.h"')
        self.holds("", "M_low(511) == -1")

    def test_a_macro_gets_a_record_as_one_argument(self):
        self.write("mine.h", "#define M_second(p) ((p).b)\n")
        self.translate("""module M
            type pair = { a: u32, b: u32 }
            val second<t>(p: t): u32
            fn f(x: u32): u32 = second(pair { a = 1, b = x })
        """, "-add-include", '"mine.h"')
        self.holds("", "M_f(7) == 7")

    def test_an_instance_has_every_name_that_karamel_might_give_it(self):
        self.translate("""@extracted module Impl
            type outcome<n> = option<u32>
            @extracted module M
            type pair = (u8, u16)
            fn find(p: pair): Impl.outcome<unit> = if p.fst == 0 then None else Some(p.snd as u32) end
        """, "-bundle", "M=Impl")
        self.holds("static M_pair zero;\nstatic K___uint8_t_uint16_t one = {1, 9};\n"
                   "static Impl_outcome found;\nstatic FStar_Pervasives_Native_option__uint32_t *same = &found;",
                   "(found = M_find(one), same->v == 9 && same->tag == Impl_Some)",
                   "M_find(zero).tag == FStar_Pervasives_Native_None")

    def test_a_type_of_the_client_takes_its_modules_prefix(self):
        text = "@extracted module A.B\nfn same(s: stream): stream = s\n"
        for flags, name, function in [([], "A_B_stream", "A_B_same"), (["-no-prefix", "A.B"], "stream", "same"),
                                      (["-fmicrosoft", "-bundle", "A.B=[rename=A_B,rename-prefix]"],
                                       "A_B_STREAM", "ABSame"),
                                      (["-bundle", "A.B=[rename=Io,rename-prefix]"], "Io_stream", "Io_same")]:
            with self.subTest(flags=flags):
                self.write("mine.h", f"typedef int {name};\n")
                self.translate(text, "-add-include", '"mine.h"', *flags)
                self.holds("", f"{function}(3) == 3", header="Io.h" if "Io" in name else "A_B.h")
                for source in self.sources():
                    source.unlink()

    def test_a_field_may_have_the_name_of_a_type(self):
        self.translate("@extracted module M\ntype hue = { r: u8, g: u8 }\ntype dot = { hue: hue, x: u8 }\n",
                       "-no-prefix", "M")
        self.holds("static dot d = {.hue = {.g = 4}};", "d.hue.g == 4")

    def test_krmlinit_is_there_wherever_karamel_has_it(self):
        constant = "@extracted module M\nlet k: u32 = 3 * 2\nlet zeros: buf<u8> = Builtin.create(0u8, 4)\n"
        self.translate(constant)
        self.assertNotIn("krmlinit.c", self.files("out"))
        self.translate(constant + "let next: u32 = M.k + 1\n")
        self.assertIn("krmlinit.c", self.read("out/Makefile.include"))
        self.holds('#include "krmlinit.h"', "(krmlinit_globals(), M_next == 7)")

    def test_the_project_may_define_a_function_of_the_library(self):
        self.translate('@extracted module M\nfn greet(nothing: unit): unit = C.String.print("hello")\n',
                       "-minimal", "-add-include", '"kremlin/internal/types.h"')
        self.holds("static size_t printed;\nvoid C_String_print(const char *s) { printed += strlen(s); }",
                   "(M_greet(), printed == 5)")

    def test_names_of_nested_instances_stay_short(self):
        tower = "u8"
        for _ in range(300):
            tower = f"box<{tower}>"
        self.translate(f"module M\ntype box<a> = {{ inner: a, n: u8 }}\ntype top = {tower}\n")
        self.assertLess(max(map(len, self.read("out/M.h").split())), 1100)
        self.holds("", "sizeof(M_top) == 301")


if __name__ == "__main__":
    main()
