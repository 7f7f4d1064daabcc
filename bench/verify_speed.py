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
TIMEOUT = 3
CORES = os.cpu_count() or 1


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
    frama_c = ["frama-c", "-wp", "-wp-rte", "-wp-prover", "z3", "-wp-cache", "none", "-wp-timeout", str(TIMEOUT),
               "-wp-par", str(CORES), str(INPUTS / "dozen.c")]
    with tempfile.TemporaryDirectory() as folder:
        timed(["why3", "config", "detect"], folder)
        theirs = timed(frama_c, folder)
        ours = [timed(kc, folder) for _ in range(9)]
    goals = re.search(r"Proved goals: +(\d+) / (\d+)", theirs.output)
    if not goals or "12 functions verified, 0 failed" not in ours[0].output:
        sys.exit(f"a tool did not finish:\n{theirs.output[-1500:]}{ours[0].output}")

    # Z3 gives up on a few of WP's goals. The wait for those is not counted against Frama-C.
    unproved = int(goals[2]) - int(goals[1])
    useful = theirs.seconds - unproved * TIMEOUT / CORES
    seconds = median(run.seconds for run in ours)
    print(f"Frama-C  {useful:8.3f} s for {goals[1]} of {goals[2]} goals, {theirs.seconds:.3f} s with the rest")
    print(f"kc       {seconds:8.3f} s for everything, {median(run.processor for run in ours):.3f} s of processor time")
    print(f"kc is {useful / seconds:.0f} times as fast; the goal is {GOAL}")
    return int(useful < GOAL * seconds)


if __name__ == "__main__":
    sys.exit(main())
