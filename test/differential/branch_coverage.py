#!/usr/bin/env python3
"""Measures which branches of kc's passes the generated programs take.

    branch_coverage.py BUILD_FOLDER WORK_FOLDER [--again] [--list] [--extracted N] [OPTIONS OF kc_differential...]

BUILD_FOLDER is a finished Ninja build made with clang, and is not changed. Each condition counts as
two branches, one for each outcome; each `case` as one. Assertions and exceptions do not count.
"""
import argparse
import json
import os
import re
import subprocess
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import variant

ROOT = Path(__file__).resolve().parent.parent.parent
PASSES = ["facts", "qualifiers", "tidy", "optimise", "lowering"]
# A condition counts as a test for ill-formed input if this is in its statement, or the one that it guards.
REPORTS_ERROR = re.compile(r"\b(error|fail|refuse|unsupported)\(")


def build(folder, work):
    measured = re.compile(rf"/passes/({'|'.join(PASSES)})/")
    units = [(text, command) for text, command in variant.units(folder) if measured.search(text)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        variant.build(units, ["-O0", "-fprofile-instr-generate", "-fcoverage-mapping"], folder, work, pool,
                      ["kc_differential", "kc"])
    for counters in work.glob("*.profraw"):
        counters.unlink()


def measure(work, options, extracted):
    """What llvm-cov says of each file, after one more run."""
    program, profile = work / "kc_differential", work / "all.profdata"
    environment = {**os.environ, "LLVM_PROFILE_FILE": f"{work}/%m.profraw"}
    subprocess.run([program, *options], env=environment)
    if extracted:
        fuzz = ROOT / "test/differential/extracted/fuzz.py"
        runtime = {"KRML_INCLUDEDIR": str(ROOT / "runtime/include"), "KRML_LIBDIR": str(ROOT / "runtime/lib")}
        subprocess.run([fuzz, work / "kc", "--count", str(extracted)], env=environment | runtime)
    subprocess.run(["llvm-profdata", "merge", "-o", profile, *work.glob("*.profraw")], check=True)
    report = subprocess.check_output(["llvm-cov", "export", "--skip-functions", "--skip-expansions", program,
                                      f"--instr-profile={profile}", *(ROOT / "passes" / name for name in PASSES)])
    return json.loads(report)["data"][0]["files"]


def branches(file):
    """Yields the line, the condition, the outcome, whether it was taken, and whether it guards an error."""
    lines = Path(file["filename"]).read_text().splitlines()
    counts = defaultdict(Counter)
    # Each instance of a template has its own counts.
    for *place, when_true, when_false in (branch[:6] for branch in file["branches"]):
        counts[tuple(place)].update({"true": when_true, "false": when_false})
    for (line, column, last_line, last_column), outcomes in sorted(counts.items()):
        condition = lines[line - 1][column - 1:last_column - 1 if last_line == line else None]
        guards_error = bool(REPORTS_ERROR.search(" ".join(lines[line - 1:line + 8]).split(";")[0]))
        for outcome in ["true"] if re.match(r"case |default\b", condition) else ["true", "false"]:
            yield line, condition, outcome, outcomes[outcome] > 0, guards_error


def share(taken):
    return f"{sum(taken):5} of {len(taken):5} ({100 * sum(taken) / max(len(taken), 1):5.1f}%)"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("build", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--again", action="store_true", help="build nothing, and add to the earlier runs")
    parser.add_argument("--list", action="store_true", help="print each branch that was never taken")
    parser.add_argument("--extracted", type=int, metavar="N", help="also run so many programs of extracted/fuzz.py")
    arguments, options = parser.parse_known_args()
    work = arguments.work.resolve()
    if not arguments.again:
        work.mkdir(parents=True, exist_ok=True)
        build(arguments.build.resolve(), work)
    results = defaultdict(list)
    for file in measure(work, options, arguments.extracted):
        path = Path(file["filename"]).relative_to(ROOT)
        for line, condition, outcome, taken, guards_error in branches(file):
            for name in [path.parts[1], "total"]:
                results[name, guards_error].append(taken)
            if arguments.list and not taken:
                print(f"{path}:{line}: never {outcome}{' (error)' * guards_error}: {condition}")
    print(f"{'':12}{'all branches':26}{'tests for ill-formed input':28}the others")
    for name in [*PASSES, "total"]:
        errors, others = results[name, True], results[name, False]
        print(f"{name:12}{share(errors + others):26}{share(errors):28}{share(others)}")


if __name__ == "__main__":
    main()
