#!/usr/bin/env python3
"""How kc writes its files, and how make and ninja follow them."""

import os
import resource
import subprocess
import time

from harness import KC, Scratch, main

LONG_AGO = 1_000_000_000


def module(name, value, functions=1):
    return f"module {name}\n" + "".join(f"fn f{i}(): u32 = {value}\n" for i in range(functions))


class Output(Scratch):
    def age(self):
        for path in self.folder.rglob("*"):
            os.utime(path, (LONG_AGO, LONG_AGO))

    def touched(self):
        return sorted(path.name for path in (self.folder / "out").iterdir() if path.stat().st_mtime != LONG_AGO)

    def test_unchanged_files_keep_their_timestamps(self):
        self.kc("--emit-c", self.write("a.ir", module("A", 1) + module("B", 1)))
        self.age()
        self.kc("--emit-c", self.write("a.ir", module("A", 1) + module("B", 2)))
        self.assertEqual(self.touched(), ["B.c"])

    def test_files_and_folders_follow_the_umask(self):
        self.kc("--emit-c", self.write("a.ir", module("A", 1)), "-o", "deep/er/", umask=0o022)
        self.assertEqual((self.folder / "deep/er").stat().st_mode & 0o777, 0o755)
        self.assertEqual((self.folder / "deep/er/A.c").stat().st_mode & 0o777, 0o644)

    def test_a_module_with_nothing_to_emit_gets_no_files(self):
        listed = self.kc("--emit-c", self.write("a.ir", module("A", 1) + "module Empty\n"), "--list-outputs").stdout
        self.assertEqual(sorted(listed.split()), [f"out/{name}" for name in self.files("out")])
        self.assertNotIn("Empty", listed)

    def test_a_failed_write_leaves_every_file_as_it_was(self):
        self.kc("--emit-c", self.write("a.ir", module("A", 1) + module("B", 1)))
        before = self.files("out")
        self.write("a.ir", module("A", 2) + module("B", 2, functions=2000))
        done = self.kc("--emit-c", "a.ir", status=1,
                       preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)))
        self.assertRegex(done.stderr, r"cannot write out/B\.[ch]: .* \[output\]")
        self.assertEqual(self.files("out"), before)

    def test_a_killed_run_leaves_each_file_whole(self):
        versions = []
        for value in [2, 1]:
            text = "".join(module(f"M{i}", value) for i in range(300))
            self.kc("--emit-c", self.write(f"{value}.ir", text))
            versions.append(self.files("out"))
        self.age()
        with subprocess.Popen([KC, "--emit-c", "2.ir"], cwd=self.folder) as process:
            while process.poll() is None and (self.folder / "out").stat().st_mtime == LONG_AGO:
                time.sleep(0.0002)
            process.kill()
        after = self.files("out")
        for name in versions[0]:
            self.assertIn(after[name], [version[name] for version in versions], name)

    def test_obstacles_are_reported(self):
        self.write("a.ir", module("A", 1))
        self.assertIn("[output]", self.kc("--emit-c", "a.ir", "-o", "a.ir", status=1).stderr)
        self.assertEqual(self.read("a.ir"), module("A", 1))
        (self.folder / "out/A.c").mkdir(parents=True)
        self.assertIn("cannot write out/A.c", self.kc("--emit-c", "a.ir", status=1).stderr)
        self.assertEqual(self.files("out"), {})

    def test_an_output_that_is_an_input_is_refused(self):
        self.write("a.ir", module("A", 1))
        self.write("flags.rsp", "--no-const")
        self.write("A.c", "int mine;\n")
        self.write("client.c", "int main(void) { return 0; }\n")
        os.symlink(".", self.folder / "here")
        before = self.files(".")
        for run, words in [(self.kc, ["--emit-c", "--depfile", "a.ir"]),
                           (self.kc, ["--emit-c", "--time-trace=./a.ir"]),
                           (self.kc, ["--explain", "-o", "here/a.ir"]),
                           (self.kc_krml, ["@flags.rsp", "--depfile", "flags.rsp"]),
                           (self.kc_krml, ["-tmpdir", ".", "A.c"])]:
            with self.subTest(words=words):
                self.assertIn("it is an input", run("a.ir", *words, status=1).stderr)
                self.assertEqual(self.files("."), before)
        with open(self.folder / "a.ir") as source:
            self.kc("--emit-ir", "-", "-o", "a.ir", stdin=source, status=1)
        self.kc_krml("a.ir", "-tmpdir", "out", "client.c", "-o", "client.c", status=1)
        self.assertEqual({name: self.files(".")[name] for name in before}, before)

    def test_nothing_lands_outside_the_folder(self):
        for name in ["`../Escape`", f"`{self.folder}/Escape`", "`..`", "A" * 300]:
            self.write("a.ir", module(name, 1))
            done = subprocess.run([KC, "--emit-c", "a.ir", "-o", "in/out"], cwd=self.folder, capture_output=True)
            self.assertIn(done.returncode, [0, 1], name)
            self.assertEqual([path for path in self.files(".") if not path.startswith("in/out/")], ["a.ir"], name)

    def test_a_link_in_the_folder_is_replaced_not_followed(self):
        self.write("precious", "mine")
        (self.folder / "out").mkdir()
        (self.folder / "out/A.c").symlink_to("../precious")
        self.kc("--emit-c", self.write("a.ir", module("A", 1)))
        self.assertEqual(self.read("precious"), "mine")

    def test_depfile_names_the_outputs_and_every_input(self):
        self.write("flags.rsp", "--header\nbanner.txt\n")
        self.write("banner.txt", "/* Mine. */")
        self.kc("--emit-c", self.write("a.ir", module("A", 1)), "@flags.rsp", "--depfile", "a.d")
        targets, inputs = self.read("a.d").replace("\\\n", " ").splitlines()[0].split(":")
        self.assertEqual(sorted(targets.split()), [f"out/{name}" for name in self.files("out")])
        self.assertEqual(inputs.split(), ["a.ir", "flags.rsp", "banner.txt"])
        done = self.kc("--emit-c", self.write("a;b.ir", module("A", 1)), "--depfile", "a.d", status=1)
        self.assertIn("depfile cannot name", done.stderr)

    def test_make_and_ninja_follow_the_depfile(self):
        source = "odd $name #1.ir"
        self.write("inputs.rsp", source)
        command = f"'{KC}' --emit-c @inputs.rsp --depfile stamp.d --depfile-target stamp && touch stamp"
        self.write("Makefile", f"stamp:\n\t{command}\n-include stamp.d\n")
        self.write("build.ninja", f"rule kc\n  command = {command}\n  depfile = stamp.d\nbuild stamp: kc\n")
        for tool in ["make", "ninja"]:
            with self.subTest(tool=tool):
                (self.folder / "stamp").unlink(missing_ok=True)
                self.write(source, module("A", 1))
                self.assertIn("--emit-c", self.call(tool).stdout)
                self.assertNotIn("--emit-c", self.call(tool).stdout)
                self.age()
                self.write(source, module("A", 77))
                self.call(tool)
                self.assertEqual(self.touched(), ["A.c"])


if __name__ == "__main__":
    main()
