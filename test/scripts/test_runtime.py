#!/usr/bin/env python3
"""The prelude as a whole, and the runtime as hand-written C sees it.

usage: test_runtime.py KC
"""

import subprocess

from harness import ROOT, Scratch, main

RUNTIME = ROOT / "runtime"
CLIENT = ROOT / "test" / "runtime" / "client.c"
FLAGS = ["-Wall", "-Wextra", "-Wcast-qual", "-Wshadow", "-Wconversion", "-Werror",
         "-I", RUNTIME / "include", "-I", RUNTIME / "lib"]
STRICT_C = ["-std=c11", "-Wpedantic", *FLAGS]
LIBRARY = sorted((RUNTIME / "lib").glob("*.c"))
PRINTED = "-1ff 10 true"


class Runtime(Scratch):
    def build(self, *command):
        self.call(*command, "-o", "client")

    def client(self, *arguments):
        done = subprocess.run([self.folder / "client", *arguments], capture_output=True, text=True,
                              env={"ASAN_OPTIONS": "detect_leaks=0"})
        return done.returncode, done.stdout + done.stderr

    def test_every_declaration_of_the_prelude_is_well_typed(self):
        # As built-ins they are checked only when used; as ordinary input they all are.
        self.kc("--check", *(RUNTIME / "prelude").glob("*.ir"))

    def test_under_the_sanitizers(self):
        self.build("gcc", *STRICT_C, "-fsanitize=address,undefined", "-fno-sanitize-recover=all", CLIENT, *LIBRARY)
        self.assertEqual(self.client(), (0, PRINTED))
        self.assertEqual(self.client("extra"), (253, PRINTED + "Test check failure: 2 != 1\n"))

    def test_without_int128_or_a_known_byte_order_and_with_hooks(self):
        self.build("clang", *STRICT_C, "-O2", "-DKRML_VERIFIED_UINT128", "-U__BYTE_ORDER__",
                   "-DKRML_HOST_EXIT(status)=exit(status - 250)", CLIENT, *LIBRARY)
        self.assertEqual(self.client(), (0, PRINTED))
        self.assertEqual(self.client("extra")[0], 3)

    def test_all_of_it_suits_c89_and_cxx(self):
        for compiler in (["gcc", "-std=c89", "-Wdeclaration-after-statement"], ["g++", "-std=c++17", "-x", "c++"]):
            self.build(*compiler, *FLAGS, CLIENT, *LIBRARY)
            self.assertEqual(self.client(), (0, PRINTED))

    def test_what_cryptography_uses_is_freestanding(self):
        own_headers = subprocess.run(["gcc", "-print-file-name=include"], capture_output=True, text=True).stdout.strip()
        headers = [RUNTIME / "include" / name for name in ("kc_endian128.h", "kc_masks128.h", "kc_sizes.h")]
        subprocess.run(["gcc", *STRICT_C, "-ffreestanding", "-nostdinc", "-isystem", own_headers, "-fsyntax-only",
                        *headers], check=True)


if __name__ == "__main__":
    main()
