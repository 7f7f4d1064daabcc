#!/usr/bin/env python3
"""Shows that kc_differential notices an unsound change to each analysis and each optimisation.

    seeded_faults.py BUILD_FOLDER [NAME...] [--count N] [--jobs N]
    seeded_faults.py --check

Each fault in seeded_faults.txt fixes the outcome of one condition in kc's source. All are compiled
into one copy of kc_differential, where an environment variable chooses among them. The build folder
must be a finished Ninja build; neither it nor the source is changed.
"""
import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import variant

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
MOST_COMPILED = 1000

Fault = namedtuple("Fault", "name path needs_c outcome before condition after")
Failure = namedtuple("Failure", "seed text")


def read_faults():
    needs_c = False
    for line in (HERE / "seeded_faults.txt").read_text().splitlines():
        if line == "[in the C]":
            needs_c = True
        elif line and not line.startswith("#"):
            name, path, outcome, text = line.split(None, 3)
            yield Fault(name, path, needs_c, outcome, *re.split(r"\{\{|\}\}", text))


def pattern_of(code):
    return r"\s*".join(map(re.escape, re.findall(r"\w+|\S", code)))


def seeded_sources(faults):
    """The text of each file that has faults, by its path. Each must match in just one place."""
    sources, stale = {}, []
    for fault in faults:
        path = ROOT / fault.path
        text = sources.get(path) or (path.read_text() if path.exists() else "")
        pattern = rf"({pattern_of(fault.before)}\s*)({pattern_of(fault.condition)})(?=\s*{pattern_of(fault.after)})"
        is_chosen = f'[] {{ static const bool is = std::getenv("KC_FAULT_{fault.name}"); return is; }}()'
        sources[path], count = re.subn(pattern, rf"\1({is_chosen} ? {fault.outcome} : bool(\2))", text)
        if count != 1:
            stale.append(f"{fault.name} matches {count} places in {fault.path}")
    if stale:
        sys.exit("\n".join(["seeded_faults.txt no longer matches the source:", *stale]))
    return sources


def seeded_units(sources, folder):
    for original, command in variant.units(folder):
        text = re.sub(r'#include "(.*)"', lambda line: sources.get(Path(line[1]), line[0]), original)
        if text != original:
            yield "#include <cstdlib>\n" + text, command


def run(program, fault, first, count, *flags):
    """The first failure, or None. A C compiler's warning is not one, since it changes no result."""
    command = [program, "--stop", "--first", str(first), "--count", str(count), *flags]
    done = subprocess.run(command, env={**os.environ, f"KC_FAULT_{fault}": "1"}, capture_output=True, text=True)
    if not re.search(r"(?m)^ *\d+ failures$", done.stdout):
        sys.exit(f"kc_differential did not finish with the fault {fault}: {done.stderr}")
    found = re.search(r"(?m)^seeds? (\d+)(?!.* warning: ).*", done.stdout)
    return found and Failure(int(found[1]), found[0])


def hunt(program, fault, count):
    """The first failure that goes away with the fault."""
    step, flags = (10, ["--batch", "10"]) if fault.needs_c else (500, [])
    for first in range(1, 1 + min(count, MOST_COMPILED if fault.needs_c else count), step):
        if failure := run(program, fault.name, first, step, *flags):
            same = (first, step) if fault.needs_c else (failure.seed, 1)
            if control := run(program, "none", *same, *flags):
                print(f"kc fails with no fault seeded: {control.text}", flush=True)
            else:
                return failure
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("build", type=Path, nargs="?")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--check", action="store_true", help="only check that each fault matches the source")
    parser.add_argument("--count", type=int, default=50_000, help="the most programs to try for each fault")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    faults = [fault for fault in read_faults() if fault.name in arguments.names or not arguments.names]
    if unknown := set(arguments.names) - {fault.name for fault in faults}:
        parser.error(f"there is no fault {', '.join(unknown)}")
    sources = seeded_sources(faults)
    if arguments.check:
        return
    if not arguments.build:
        parser.error("a build folder is needed")
    missed = 0
    with tempfile.TemporaryDirectory() as work, ThreadPoolExecutor(arguments.jobs) as pool:
        folder = arguments.build.resolve()
        variant.build(seeded_units(sources, folder), ["-O1"], folder, Path(work), pool)
        failures = pool.map(lambda fault: hunt(Path(work) / "kc_differential", fault, arguments.count), faults)
        for fault, failure in zip(faults, failures):
            missed += failure is None
            print(f"{fault.name:28} {failure.text[:110] if failure else 'NOT CAUGHT'}", flush=True)
    print(f"{len(faults) - missed} of {len(faults)} caught")
    sys.exit(missed > 0)


if __name__ == "__main__":
    main()
