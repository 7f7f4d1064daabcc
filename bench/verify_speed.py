#!/usr/bin/env python3
"""Times kc --verify against Frama-C's WP, with the same Z3, on a dozen functions written in both languages.

usage: verify_speed.py KC    needs Debian's frama-c-base, why3 and z3
"""

import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

INPUTS = Path(__file__).resolve().parent / "verify"
GOAL = 50


class Run(NamedTuple):
    seconds: float
    processor: float
    output: str


def processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: list[str], folder: str) -> Run:
    environment = os.environ | {"WHY3CONFIG": f"{folder}/why3.conf"}
    start, used = time.perf_counter(), processor_time()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed: {(done.stdout + done.stderr)[-600:]}")
    return Run(time.perf_counter() - start, processor_time() - used, done.stdout)


def main() -> int:
    if len(sys.argv) != 2 or not all(map(shutil.which, ["frama-c", "why3", "z3"])):
        sys.exit(__doc__)
    kc = [str(Path(sys.argv[1]).absolute()), "--verify", str(INPUTS / "dozen.ir")]
    # A generous time limit, so that no goal is cut short: both tools must prove everything.
    frama_c = ["frama-c", "-wp", "-wp-rte", "-wp-prover", "z3", "-wp-cache", "none", "-wp-timeout", "60",
               "-wp-par", str(os.cpu_count()), str(INPUTS / "dozen.c")]
    with tempfile.TemporaryDirectory() as folder:
        timed(["why3", "config", "detect"], folder)
        theirs = timed(frama_c, folder)
        ours = [timed(kc, folder) for _ in range(9)]
    goals = re.search(r"Proved goals: +(\d+) / (\d+)", theirs.output)
    if not goals or goals[1] != goals[2] or "12 functions verified, 0 failed" not in ours[0].output:
        sys.exit(f"not everything was proved:\n{theirs.output[-1500:]}{ours[0].output}")

    seconds = median(run.seconds for run in ours)
    print(f"Frama-C  {theirs.seconds:8.3f} s, {goals[2]} goals")
    print(f"kc       {seconds:8.3f} s, {median(run.processor for run in ours):.3f} s of processor time")
    print(f"kc is {theirs.seconds / seconds:.0f} times as fast; the goal is {GOAL}")
    return int(theirs.seconds < GOAL * seconds)


if __name__ == "__main__":
    sys.exit(main())
