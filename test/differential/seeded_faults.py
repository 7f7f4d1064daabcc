#!/usr/bin/env python3
"""Shows that kc_differential notices an unsound change to each analysis and each optimisation.

    seeded_faults.py BUILD_FOLDER [NAME...] [--count N]

Each fault in seeded_faults.txt fixes the outcome of one condition in kc's source. All are compiled
into one copy of kc_differential, where an environment variable chooses among them. The build folder
must be a finished Ninja build; neither it nor the source is changed.
"""
import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import namedtuple
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent

Fault = namedtuple("Fault", "name path outcome before condition after")
NO_FAULT = Fault("none", "", "", "", "", "")


def read_faults():
    for line in (HERE / "seeded_faults.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            name, path, outcome, text = line.split(None, 3)
            yield Fault(name, path, outcome, *re.split(r"\{\{|\}\}", text))


def pattern_of(code):
    return r"\s*".join(map(re.escape, re.findall(r"\w+|\S", code)))


def seed(fault, source):
    """Rewrites the condition in the copied source. Returns whether it stands there just once."""
    path = source / fault.path
    pattern = rf"({pattern_of(fault.before)}\s*)({pattern_of(fault.condition)})(?=\s*{pattern_of(fault.after)})"
    is_chosen = f'[] {{ static const bool is = std::getenv("KC_FAULT_{fault.name}"); return is; }}()'
    text, count = re.subn(pattern, rf"\1({is_chosen} ? {fault.outcome} : bool(\2))", path.read_text())
    if count == 1:
        path.write_text(text)
    return count == 1


def build(faults, folder, work):
    """Compiles the units that have a fault, and links them ahead of the build's libraries."""
    objects = []
    for entry in json.loads((folder / "compile_commands.json").read_text()):
        unit = Path(entry["file"])
        # A unity build includes the sources from a file of its own.
        text = unit.read_text() if folder in unit.parents else f'#include "{unit}"\n'
        if not any(f'/{fault.path}"' in text for fault in faults):
            continue
        copy = work / f"unit{len(objects)}.cpp"
        copy.write_text("#include <cstdlib>\n" + text.replace(f"{ROOT}/", f"{work}/"))
        objects.append(copy.with_suffix(".o"))
        words = shlex.split(entry["command"])
        subprocess.run([*words[:words.index("-o")], "-w", "-c", copy, "-o", objects[-1]], cwd=folder, check=True)
    commands = subprocess.check_output(["ninja", "-C", folder, "-t", "commands", "kc_differential"], text=True)
    link = shlex.split(commands.splitlines()[-1].split("&&")[1])
    link[link.index("-o") + 1] = work / "kc_differential"
    subprocess.run([link[0], *objects, *link[1:]], cwd=folder, check=True)


def is_failure(line):
    """A C compiler's warning is not counted, since right code can draw one too."""
    return line.startswith("seed") and " warning: " not in line


def hunt(fault, work, count):
    """The first failure of the evaluator's checks or of the C's results, or None."""
    command = [work / "kc_differential", "--stop", "--count", str(count)]
    if fault.path.startswith("codegen/"):
        command += ["--batch", "25"]
    output = subprocess.run(command, env={**os.environ, f"KC_FAULT_{fault.name}": "1"}, capture_output=True, text=True)
    return next((line for line in output.stdout.splitlines() if is_failure(line)), None)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("build", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--count", type=int, default=20_000, help="the most programs to try for each fault")
    arguments = parser.parse_args()
    faults = [fault for fault in read_faults() if fault.name in arguments.names or not arguments.names]
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        for folder in ["passes", "codegen"]:
            shutil.copytree(ROOT / folder, work / folder)
        stale = [fault.name for fault in faults if not seed(fault, work)]
        if stale:
            sys.exit(f"seeded_faults.txt no longer matches the source for {', '.join(stale)}")
        build(faults, arguments.build.resolve(), work)
        if failure := hunt(NO_FAULT, work, arguments.count):
            sys.exit(f"kc fails with no fault seeded: {failure}")
        missed = 0
        for fault in faults:
            failure = hunt(fault, work, arguments.count)
            missed += failure is None
            print(f"{fault.name:28} {(failure or 'NOT CAUGHT')[:110]}", flush=True)
    print(f"{len(faults) - missed} of {len(faults)} caught")
    sys.exit(missed > 0)


if __name__ == "__main__":
    main()
