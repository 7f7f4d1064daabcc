#!/usr/bin/env python3
"""Speed of kc's C for two sets of loop kernels.

usage: kernels.py KC
The extracted set is compared with KaRaMeL's C for the same .krml, and the second set with kc's plain C.
"""

import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from comparison import COMPILERS, HERE, PLAIN, ROOT, Timer, emit, report

GOALS = [4.0, 2.0, 2.0]
SLOWEST = 0.85
LONG, SHORT = 1024, 32


@dataclass
class Trial:
    title: str
    baseline: Path
    candidate: Path
    has_goals: bool = False


def trials(kc: str, work: Path) -> list[Trial]:
    extracted = ROOT / "test/fstar/kernels"
    karamel, krml, contracts = extracted / "baseline", extracted / "Kernels.krml", extracted / "contracts.ir"
    second, tuning = HERE / "second_kernels.ir", HERE / "tuning_kernels.ir"
    bare = work / "bare.ir"
    bare.write_text(re.sub(r"^  requires .*\n", "", second.read_text(), flags=re.M))
    plain = emit(kc, work / "plain", second, *PLAIN)
    return [
        Trial("extracted kernels", karamel, emit(kc, work / "full", krml, contracts), has_goals=True),
        Trial("extracted kernels, no contracts", karamel, emit(kc, work / "inferred", krml)),
        Trial("extracted kernels, const alone", karamel, emit(kc, work / "const", krml, "-O0", "--no-restrict")),
        Trial("extracted kernels, const and restrict alone", karamel, emit(kc, work / "both", krml, contracts, "-O0")),
        Trial("second set", plain, emit(kc, work / "second", second)),
        Trial("second set, no contracts", plain, emit(kc, work / "bare", bare)),
    ]


def run(trial: Trial, timer: Timer) -> bool:
    print(trial.title)
    symbols = re.findall(r"\b(Kernels_\w+)\(", (trial.baseline / "Kernels.h").read_text())
    met = True
    for compiler, goal in zip(COMPILERS, GOALS):
        libraries = timer.build(compiler, trial.baseline), timer.build(compiler, trial.candidate)
        long, short = (timer.compare(*libraries, length, symbols) for length in (LONG, SHORT))
        met &= report(f"{' '.join(compiler)}, n={LONG}", long) >= goal and min(long.values()) >= SLOWEST
        met &= report(f"{' '.join(compiler)}, n={SHORT}", short) >= 1.0
    if trial.has_goals:
        print(f"  goals of {GOALS}, with no kernel under {SLOWEST}x: {'met' if met else 'missed'}")
    return met or not trial.has_goals


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name:
        timer = Timer(Path(name))
        results = [run(trial, timer) for trial in trials(sys.argv[1], Path(name))]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
