#!/usr/bin/env python3
"""Generates programs as F* extracts them, compiles each with kc and a C compiler, and compares what it shows with what
an interpreter of the .krml tree expects. A seed gives the program, its files, and the flags of both compilers.

Exits with 1 if any program fails.
"""

import argparse
import collections
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "scripts"))
import krml_builder  # noqa: E402
from oracle import Invalid, expected_trace  # noqa: E402
from program import Program  # noqa: E402
from shrink import Shrinker  # noqa: E402
from tree import numbered  # noqa: E402
from values import IFDEFS  # noqa: E402

SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
# Only without optimisation does a needless reference to an absent external reach the linker.
BUILDS = [("gcc", "-O0"), ("gcc", "-O0"), ("gcc", "-O2"), ("clang", "-O2"), ("gcc", "-O0", *SANITIZERS),
          ("clang", "-O0", *SANITIZERS)]
ERRORS = [f"-Werror={name}" for name in ("implicit-function-declaration", "incompatible-pointer-types",
                                         "int-conversion", "return-type")]
SWITCHES = ["-O0", "--runtime-checks", "-fc89", "-falloca", "-fnostruct-passing", "-fnoanonymous-unions",
            "-fhoist-locals", "-goto_for_early_return"]


class Failure(Exception):
    """`kind` says what went wrong without names or numbers, so that shrinking can preserve it."""

    def __init__(self, stage, detail, output=""):
        super().__init__(f"{stage}: {detail}")
        self.kind, self.output = f"{stage}: " + re.sub(r"`.*?[`']|'.*?'|\d+", "_", detail), output


class Settings:
    def __init__(self, seed, names, is_old):
        self.seed = seed
        choices = random.Random(f"settings {seed}")
        self.defined = [name for name in IFDEFS if choices.random() < 0.4]
        self.build = choices.choice(BUILDS)
        self.flags = [[switch] for switch in SWITCHES if choices.random() < 0.06]
        if choices.random() < 0.2:
            self.flags.append(["-bundle", "Main=" + ",".join(name for name in names if name != "Main")])
        elif choices.random() < 0.1:
            self.flags.append(["-static-header", choices.choice(names[1:-1] or ["Unused"])])
        if not is_old:
            self.flags.append(["--check-core"])
            if choices.random() < 0.4:
                self.flags.append(["--analysis-limit", str(choices.randint(1, 3))])

    def files(self, modules):
        """Pairs of a name and contents: the modules in any order, in either encoding, and some together."""
        choices = random.Random(f"files {self.seed}")
        todo = [(name.replace(".", "_"), numbered(declarations)) for name, declarations in modules]
        choices.shuffle(todo)
        while todo:
            count, version = choices.choice([1, 1, 1, 2]), choices.choice([28, 31, 32, 33, 33])
            encode = krml_builder.to_json if version >= 33 else krml_builder.to_marshal
            yield todo[0][0] + ".krml", encode(todo[:count], version)
            del todo[:count]


class Runner:
    def __init__(self, kc, folder):
        self.folder, self.work = folder, folder / "program"
        self.kc_krml = folder / "kc-krml"
        self.kc_krml.symlink_to(kc.resolve())
        self.commands = []
        self.runtime = subprocess.check_output([self.kc_krml, "-locate-include"], text=True).strip()

    def call(self, stage, pattern, *words):
        """If the command fails, `pattern` picks the reason from its messages."""
        self.commands.append(" ".join(map(str, words)))
        try:
            done = subprocess.run(words, cwd=self.work, capture_output=True, text=True, errors="replace", timeout=120,
                                  env=os.environ | {"ASAN_OPTIONS": "detect_leaks=0", "LC_ALL": "C"})
        except subprocess.TimeoutExpired:
            raise Failure(stage, "it does not end") from None
        if done.returncode != 0:
            reason = re.search(pattern, done.stderr)
            raise Failure(stage, reason[0] if reason else f"exit status {done.returncode}", done.stderr)
        return done.stdout

    def externals(self, defines):
        """It is the same for every program, so it is compiled once for each set of macros."""
        path = self.folder / f"externals{''.join(defines)}.o"
        if not path.exists():
            self.call("externals", "error.*", "gcc", "-c", *defines, HERE / "externals.c", "-o", path)
        return path

    def check(self, modules, settings):
        """Raises Invalid or Failure."""
        expected = expected_trace(modules, settings.defined)
        shutil.rmtree(self.work, ignore_errors=True)
        self.work.mkdir()
        defines = [f"-DEXT_{name.upper()}" for name in settings.defined]
        externals, inputs, self.commands = self.externals(defines), [], []
        for name, contents in settings.files(modules):
            (self.work / name).write_bytes(contents)
            inputs.append(name)
        self.call("kc", "(?<=error: ).*|Assertion.*", self.kc_krml, *inputs, *sum(settings.flags, []),
                  "-no-prefix", "Main", "-add-early-include", '"externals.h"', "-skip-compilation", "-skip-makefiles",
                  "-tmpdir", "out")
        sources = sorted(path.relative_to(self.work) for path in self.work.glob("out/*.c"))
        discards = "-Werror=discarded-qualifiers" if settings.build[0] == "gcc" else "-Werror=uninitialized"
        self.call("cc", "undefined reference.*|(?<=error: ).*", *settings.build, *ERRORS, discards, *defines, "-Iout",
                  f"-I{HERE}", f"-I{self.runtime}", *sources, externals, "-o", "program")
        shown = self.call("run", r"(?<=runtime error: ).{20}|(?<=Sanitizer: )\S+", "./program").split()
        for place, (got, wanted) in enumerate(zip([*shown, "nothing"], [*map(str, expected), "nothing"])):
            if got != wanted:
                raise Failure("trace", "a value differs", f"Value {place} is {got}, and should be {wanted}.")

    def failure(self, modules, settings):
        try:
            self.check(modules, settings)
        except Failure as failure:
            return failure
        return None

    def shrink(self, modules, settings, kind):
        def still_fails():
            try:
                failure = self.failure(modules, settings)
            except Invalid:
                return False
            return failure is not None and failure.kind == kind

        shrinker, build = Shrinker(modules, still_fails), settings.build
        settings.build = BUILDS[0]
        if not still_fails():
            settings.build = build
        for flag in list(settings.flags):
            shrinker.remove(settings.flags, [flag])
        shrinker.shrink()

    def save(self, failure, folder):
        shutil.copytree(self.work, folder, dirs_exist_ok=True)
        (folder / "failure.txt").write_text("\n".join([*self.commands, "", str(failure), failure.output]))
        printed = subprocess.run([self.kc_krml, "--emit-ir", *sorted(folder.glob("*.krml"))], capture_output=True)
        (folder / "program.ir").write_bytes(printed.stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kc", type=Path)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--old", action="store_true", help="for a kc without --analysis-limit and --check-core")
    parser.add_argument("--shrink", action="store_true", help="make each failing program smaller")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="save each failing program under its seed")
    options = parser.parse_args()
    sys.setrecursionlimit(20_000)

    outcomes = collections.Counter(passed=0, invalid=0, failed=0)
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(options.kc, Path(folder))
        for seed in range(options.first, options.first + options.count):
            modules = Program(seed).modules
            settings = Settings(seed, [name for name, _ in modules], options.old)
            try:
                failure = runner.failure(modules, settings)
            except Invalid:
                outcomes["invalid"] += 1
                continue
            outcomes["failed" if failure else "passed"] += 1
            if not failure:
                continue
            if options.shrink:
                runner.shrink(modules, settings, failure.kind)
                failure = runner.failure(modules, settings) or failure
            print(f"seed {seed}: {failure} ({' '.join([*settings.build[:3], *sum(settings.flags, [])])})", flush=True)
            if options.keep:
                runner.save(failure, options.keep / str(seed))
    print(", ".join(f"{count} {name}" for name, count in outcomes.items()))
    # A generator whose programs are mostly invalid tests little.
    return int(outcomes["failed"] > 0 or outcomes["invalid"] > max(1, options.count // 4))


if __name__ == "__main__":
    sys.exit(main())
