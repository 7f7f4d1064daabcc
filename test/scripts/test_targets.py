#!/usr/bin/env python3
"""The samples and the extractions on other machines and compilers, and in constant time."""

import shutil

from harness import ROOT, WARNINGS, Scratch, main

PROGRAMS = sorted(client.parent for pattern in ["samples/*", "test/fstar/*"]
                  for client in ROOT.glob(f"{pattern}/client.c"))
CRYPTO = [ROOT / "samples/chacha20poly1305", ROOT / "samples/sha256"]


def inputs(*folders):
    return sorted(path for folder in folders for path in folder.iterdir() if path.suffix in (".ir", ".krml"))


class Targets(Scratch):
    def need(self, *tools):
        for tool in tools:
            if not shutil.which(tool):
                self.skipTest(f"{tool} is not installed")

    def each_program(self, check, *options):
        for program in PROGRAMS:
            with self.subTest(program=program.name):
                self.kc("--emit-c", *inputs(program), "-o", program.name, *options)
                check(["-I", program.name, *self.sources(program.name)], program / "client.c")

    def run_clients(self, compiler, runner=(), options=()):
        def check(sources, client):
            self.call(*compiler, *sources, client, "-o", "client")
            self.call(*runner, "./client")

        self.need(compiler[0], *runner)
        self.each_program(check, *options)

    def test_32_bits(self):
        self.run_clients(["i686-linux-gnu-gcc", "-O2", "-Wall", "-Wextra", "-Werror", "-static"], ["qemu-i386"])

    def test_no_comparison_is_decided_for_wide_sizes_alone(self):
        self.need("i686-linux-gnu-gcc", "qemu-i386")
        self.kc("--emit-c", self.write("m.ir", """module M
            @noinline fn wraps(x: u32): bool = (x as isize) < 0 && (x as usize << 16) as u64 >> 32 == 0
            fn main(): i32 = if wraps(0xffffffff) then 0 else 1 end
        """))
        self.call("i686-linux-gnu-gcc", "-static", *self.sources(), "-o", "m")
        self.call("qemu-i386", "./m")
        self.call("gcc", *WARNINGS, "-fsyntax-only", *self.sources())

    def test_big_endian(self):
        self.run_clients(["powerpc-linux-gnu-gcc", "-O2", "-Wall", "-Wextra", "-Werror", "-static"], ["qemu-ppc"])

    def test_tcc(self):
        self.run_clients(["tcc", "-Wall", "-Werror"])

    def run_with_c_clients(self, compiler, *options):
        def check(sources, client):
            self.call(*compiler, "-O1", "-Wall", "-Wextra", "-Werror", "-r", *sources, "-o", "code.o")
            self.call("gcc", *sources[:2], client, "code.o", "-o", "client")
            self.call("./client")

        self.each_program(check, *options)

    def test_as_cxx(self):
        self.run_with_c_clients(["g++", "-xc++", "-std=c++20"], "--c++")

    def test_freestanding(self):
        """With the compiler's own headers alone, and nothing to link but what C compilers always assume."""
        own_headers = self.call("gcc", "-print-file-name=include").stdout.strip()
        self.write("hooks.h", "#include <stddef.h>\nvoid *my_malloc(size_t), *my_calloc(size_t, size_t);\n"
                              "void my_free(void *);\n_Noreturn void my_exit(int);\n")
        hooks = [f"-DKRML_HOST_{name.upper()}=my_{name}" for name in ["malloc", "calloc", "free", "exit"]]

        def check(sources, _):
            self.call("gcc", "-std=c11", "-O2", *WARNINGS, "-ffreestanding", "-nostdinc", "-isystem", own_headers,
                      "-fno-stack-protector", "-include", "hooks.h", *hooks, "-nostdlib", "-r", *sources, "-o",
                      "code.o")
            needed = self.call("nm", "--undefined-only", "--format=just-symbols", "code.o").stdout.split()
            allowed = {"memcpy", "memmove", "memset", "memcmp", "_GLOBAL_OFFSET_TABLE_"}
            self.assertEqual([name for name in needed if name not in allowed and not name.startswith("my_")], [])

        self.each_program(check)

    def test_secrets_choose_no_branch_and_no_address(self):
        self.need("valgrind")
        self.kc("--emit-c", *inputs(*CRYPTO))
        for compiler in [["gcc", "-O0"], ["gcc", "-O2"], ["clang", "-O3"]]:
            with self.subTest(compiler=compiler):
                self.call(*compiler, "-gdwarf-4", "-I", "out", *self.sources(), ROOT / "test/constant_time.c", "-o",
                          "ct")
                self.call("valgrind", "-q", "--error-exitcode=9", "./ct")
        self.call("valgrind", "-q", "--error-exitcode=9", "./ct", "leak", status=9)


if __name__ == "__main__":
    main()
