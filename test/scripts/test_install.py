#!/usr/bin/env python3
"""The installed kc, away from its checkout: a prefix that has moved, its CMake package, and the .deb."""

import shutil
import time

from harness import KC, QUEUE, XOR, Scratch, main

BUILD = KC.parent
PROJECT = """cmake_minimum_required(VERSION 3.20)
project(client C)
find_package(kc 0.1 REQUIRED)
kc_add_library(masks xor.ir more.ir OPTIONS @flags.rsp)
add_executable(client client.c)
target_link_libraries(client PRIVATE masks)
"""


class Installed(Scratch):
    def install(self):
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        return (self.folder / "first").rename(self.folder / "moved prefix")

    def check_main_jobs(self, prefix):
        self.call(prefix / "bin/kc", "--emit-c", XOR / "xor.ir")
        self.call("cc", "-I", "out", *self.sources(), XOR / "client.c", "-o", "xor")
        self.call("./xor")
        self.assertEqual(self.call(prefix / "bin/kc-krml", "-locate-include").stdout, f"{prefix}/lib/kc/include\n")
        self.call(prefix / "bin/kc-krml", QUEUE / "Queue.krml", QUEUE / "client.c", "-tmpdir", "queue", "-o", "q.exe")
        self.call("./q.exe")
        self.assertTrue((prefix / "share/man/man1/kc.1").is_file())

    def test_a_moved_prefix(self):
        self.check_main_jobs(self.install())

    def test_the_debian_package(self):
        if not shutil.which("dpkg-shlibdeps"):
            self.skipTest("dpkg-dev is not installed")
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        [package] = self.folder.glob("kc_*.deb")
        depends = self.call("dpkg-deb", "--field", package, "Depends").stdout
        self.assertIn("libz3", depends)
        self.assertNotIn("llvm", depends)
        self.call("dpkg-deb", "--extract", package, "root")
        self.check_main_jobs(self.folder / "root/usr")

    def test_kc_add_library(self):
        prefix = self.install()
        for generator in ["Ninja", "Unix Makefiles"]:
            with self.subTest(generator=generator):
                shutil.copytree(XOR, self.folder / "project", dirs_exist_ok=True)
                self.write("project/CMakeLists.txt", PROJECT)
                self.write("project/more.ir", "module Old\nfn f(): u8 = 1\n")
                self.write("project/flags.rsp", "-O0\n")
                self.call("cmake", "-S", "project", "-B", generator, "-G", generator, f"-DCMAKE_PREFIX_PATH={prefix}")
                self.call("cmake", "--build", generator)
                self.call(f"{generator}/client")

                self.assertNotIn("Xor.c", self.rebuild(generator, "more.ir", "module New\nfn f(): u8 = 1\n", "New_f"))
                self.assertNotIn("Old.c", self.files(f"{generator}/masks.kc"))
                self.rebuild(generator, "flags.rsp", "--no-prefix\nNew\n", "f")

    def rebuild(self, build, name, text, symbol):
        # File times are coarser than the clock.
        time.sleep(0.05)
        self.write(f"project/{name}", text)
        log = self.call("cmake", "--build", build).stdout
        self.assertIn(f" T {symbol}\n", self.call("nm", f"{build}/libmasks.a").stdout)
        return log


if __name__ == "__main__":
    main()
