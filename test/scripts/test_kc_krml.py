#!/usr/bin/env python3
"""kc-krml in KaRaMeL's place: its flags, its makefiles, compiling and linking."""

import shutil
from pathlib import Path

from harness import KC_KRML, QUEUE, Scratch, main

MAIN = "module Main\nval answer(): i32\nfn main(): i32 = answer() - 42\n"
ANSWER = "#include <stdint.h>\nint32_t Main_answer(void) { return ANSWER; }\n"


class KcKrml(Scratch):
    def translate(self, text, *flags, **options):
        return self.kc_krml(self.write("m.ir", text), "-skip-compilation", "-tmpdir", "out", *flags, **options)

    def test_compiles_and_links(self):
        done = self.kc_krml(QUEUE / "Queue.krml", QUEUE / "client.c", "-tmpdir", "out", "-o", "queue.exe", "-silent")
        self.assertEqual(done.stdout + done.stderr, "")
        self.call("./queue.exe")
        self.assertLessEqual({"Queue.c", "Queue.h", "Queue.o", "client.o", "Makefile.basic", "compile_flags.txt"},
                             set(self.files("out")))
        self.assertIn('#include "krmllib.h"', self.read("out/Queue.h"))

    def test_each_skip_flag_stops_earlier(self):
        self.write("m.ir", MAIN)
        self.kc_krml("m.ir", "-skip-compilation", "-skip-makefiles")
        self.assertEqual({Path(name).suffix for name in self.files(".")}, {".ir", ".c", ".h"})
        self.kc_krml("m.ir", "-skip-linking")
        self.assertIn("Main.o", self.files("."))
        self.assertNotIn("a.out", self.files("."))

    def test_flags_and_objects_reach_the_compiler(self):
        self.write("m.ir", MAIN)
        self.write("my headers/answer.h", "#define ANSWER (FORTY + TWO)\n")
        self.write("answer.c", '#include "answer.h"\n' + ANSWER)
        flags = ["m.ir", "-no-prefix", "Main", "-I", "my headers", "-ccopts", "-DFORTY=40,-DMain_answer=answer",
                 "-ccopt=-DTWO=(1 + 1)", "-tmpdir", "out"]
        done = self.kc_krml(*flags, "answer.c", "-ldopt", "-lm", "-verbose", env={"CC": "clang -O1"})
        self.assertRegex(done.stderr, r"(?m)^clang -O1 .*'-DTWO=\(1 \+ 1\)' .*libkrmllib\.a -o a\.out -lm$")
        self.call("./a.out")
        self.kc_krml(*flags, "out/answer.o", "-cc", "gcc", "-o", "again.exe", env={"CC": "false"})
        self.call("./again.exe")

    def test_failed_commands(self):
        self.write("m.ir", MAIN)
        self.write("bad.c", "not C")
        self.assertIn("could not compile bad.c", self.kc_krml("m.ir", "bad.c", status=1).stderr)
        self.kc_krml("m.ir", "bad.c", "-skip-linking", "-warn-error", "+3")
        self.assertIn("could not link", self.kc_krml("m.ir", status=1).stderr)
        self.assertIn("cannot find the C compiler", self.kc_krml("m.ir", "-cc", "no-such-cc", status=1).stderr)

    def test_makefiles_build_programs_and_libraries(self):
        self.write("out/answer.c", ANSWER)
        flags = ["answer.c", "-no-prefix", "Main", "-ccopt", "-DMain_answer=answer",
                 "-ccopt", "-DANSWER=(int32_t)(sizeof \"$# '\" + 37)"]
        for target in ["main.exe", "libmain.a", "libmain.so"]:
            self.translate(MAIN, *flags, "-o", target)
            self.call("make", "-C", "out", "-f", "Makefile.basic", f"KRML_EXE={KC_KRML}")
            self.assertIn(" T answer", self.call("nm", f"out/{target}").stdout)
        self.call("out/main.exe")
        self.assertRegex(self.read("out/libmain.def"), r"^LIBRARY libmain\n\nEXPORTS\n  main\n")

    def test_locates_its_runtime(self):
        self.assertTrue(Path(self.kc_krml("-locate-include").stdout.strip(), "krmllib.h").is_file())
        self.assertTrue(Path(self.kc_krml("-locate-krmllib").stdout.strip(), "dist/generic/libkrmllib.a").is_file())
        self.assertEqual(self.kc_krml("-locate-include", env={"KRML_INCLUDEDIR": "/vendored"}).stdout, "/vendored\n")
        (self.folder / "bin").mkdir()
        (self.folder / "bin/krml").symlink_to(KC_KRML)
        self.assertEqual(self.call("bin/krml", "-locate-include").stdout, self.kc_krml("-locate-include").stdout)
        shutil.copy(KC_KRML, self.folder / "bin/lone-krml")
        self.assertIn("cannot find the runtime", self.call("bin/lone-krml", "-locate-include", status=1).stderr)

    def test_refusals_say_what_to_do(self):
        for words, advice in [
            (["Main.fst"], "fstar.exe --codegen krml"),
            (["-verify"], "fstar.exe"),
            (["-backend", "rust"], "keep KaRaMeL"),
            (["-wasm"], "--target=wasm32"),
            (["-ctypes", "Main"], "-ctypes is not supported"),
            (["-d", "reachability"], "--explain"),
            (["-warn-error", "4"], "such as @4"),
            (["-funroll-loops", "17"], "0 to 16"),
            (["-fparenthesis"], "did you mean `-fparentheses`"),
            (["notes.txt"], "unknown suffix"),
        ]:
            with self.subTest(words=words):
                self.assertIn(advice, self.translate(MAIN, *words, status=2).stderr)
                self.assertEqual(self.files("out"), {})

    def test_cosmetic_flags_change_nothing(self):
        self.translate(MAIN)
        plain = self.files("out")
        self.translate(MAIN, "-fparentheses", "-fcurly-braces", "-fno-shadow", "-fnoreturn-else", "-fextern-c",
                       "-ftail-calls", "-faggressive-inlining", "-funroll-loops", "12", "-fstar", "fstar.exe")
        self.assertEqual(self.files("out"), plain)

    def test_includes_and_the_banner(self):
        self.write("banner.txt", "/* 100% mine */\n")
        self.write("flags.rsp", '-add-include\n"every.h"\n-add-include\nMain.c:<source.h>\n-add-include\n'
                                'Other:"other.h"\n-add-early-include\n"C:/early.h"\n-header=banner.txt\n-minimal\n')
        self.translate(MAIN, "@flags.rsp")
        header, source = self.read("out/Main.h"), self.read("out/Main.c")
        self.assertRegex(header, r'(?s)^/\* 100% mine \*/.*"C:/early.h".*"every.h"')
        self.assertNotRegex(header, r"krmllib\.h|source\.h|other\.h")
        self.assertIn("#include <source.h>", source)

    def test_calls_can_be_traced(self):
        self.write("m.ir",
                   "module M\nfn twice(x: i32, p: buf<u8>): i32 = x * 2\nfn main(): i32 = twice(-1, null) + 2\n")
        self.kc_krml("m.ir", "-no-prefix", "M", "-d", "c-calls")
        self.assertEqual(self.call("./a.out").stdout.split(" \n"),
                         ["main", "twice x=0xffffffff p=unknown", "returning: 0xfffffffe", "returning: 0x00000000", ""])

    def test_ill_typed_declarations_are_warning_4(self):
        text = "@extracted module Main\nfn unused(): u8 = true\nfn fine(): u8 = 1\n"
        self.assertIn("[type]", self.translate(text, "-warn-error", "@4", status=1).stderr)
        self.assertEqual(self.translate(text, "-warn-error", "@4-1..5").stderr, "")
        self.assertIn("warning:", self.translate(text).stderr)
        self.assertNotIn("unused", self.read("out/Main.c"))
        self.translate(text + "fn needs(): u8 = unused()\n", "-warn-error", "-4", status=1)

    def test_an_ill_typed_global_with_an_effect_is_never_left_out(self):
        text = """@extracted module Main
            val log(x: u8): u8
            let counts: buf<u8> = create(0u8, 1u32)
            fn count(x: u8): u8 = counts[0u32] <- x; x
            fn calls(x: u8): u8 = log(x)
            fn same(x: u8): u8 = x
        """
        self.assertIn("left out", self.translate(text + "let g: u8 = same(true)\n").stderr)
        for callee in "count", "calls":
            self.assertIn("[type]", self.translate(text + f"let g: u8 = {callee}(true)\n", status=1).stderr)

    def test_variable_length_arrays_are_warning_6(self):
        text = "module Main\nval use(b: buf<u8>): unit\nfn f(n: u32): unit = use(create(0u8, n)); use(create(0u8, 9))\n"
        self.assertEqual(self.translate(text).stderr.count("(warning 6)"), 1)
        self.assertEqual(self.translate(text, "-warn-error", "-6").stderr, "")
        self.translate(text, "-warn-error", "@6", status=1)

    def test_a_library_that_needs_krmlinit_is_warning_9(self):
        text = "module Main\nval seed(): i32\nlet start : i32 = seed()\n"
        self.assertIn("krmlinit_globals", self.translate(text, status=1).stderr)
        self.assertIn("(warning 17)", self.translate(text, "-warn-error", "-9").stderr)
        self.assertIn("krmlinit.c", self.files("out"))
        self.translate(text + "fn main(): i32 = start\n", "-no-prefix", "Main")


if __name__ == "__main__":
    main()
