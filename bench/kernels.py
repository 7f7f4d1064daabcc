#!/usr/bin/env python3
"""Speed of kc's C for three sets of loop kernels.

usage: kernels.py KC
The extracted set is compared with KaRaMeL's C for the same .krml, and the others with kc's plain C.
"""

import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from comparison import COMPILERS, HERE, LONG, PLAIN, ROOT, SHORT, Compiler, Timer, emit, print_table, report

SLOWEST = 0.85


@dataclass
class Trial:
    title: str
    baseline: Path
    candidate: Path
    has_goals: bool = False


def goal_of(compiler: Compiler) -> float:
    return 4.0 if compiler == ("gcc", "-O2") else 2.0


def extracted_trials(kc: str, work: Path) -> list[Trial]:
    folder = ROOT / "test/fstar/kernels"
    karamel, krml, contracts = folder / "baseline", folder / "Kernels.krml", folder / "contracts.ir"
    return [
        Trial("Extracted: `const` alone", karamel, emit(kc, work / "const", krml, "-O0", "--no-restrict")),
        Trial("Extracted: `const` and `restrict`", karamel, emit(kc, work / "both", krml, contracts, "-O0")),
        Trial("Extracted: the default", karamel, emit(kc, work / "full", krml, contracts), has_goals=True),
        Trial("Extracted: no contracts", karamel, emit(kc, work / "inferred", krml)),
    ]


def own_trials(kc: str, work: Path, name: str) -> list[Trial]:
    source, bare = HERE / f"{name}_kernels.ir", work / f"{name}.ir"
    bare.write_text(re.sub(r"^  requires .*\n", "", source.read_text(), flags=re.M))
    plain = emit(kc, work / f"{name}_plain", source, *PLAIN)
    return [
        Trial(f"{name.title()} set: the default", plain, emit(kc, work / name, source)),
        Trial(f"{name.title()} set: no contracts", plain, emit(kc, work / f"{name}_bare", bare)),
    ]


def run(trial: Trial, timer: Timer, misses: list[str]) -> list[str]:
    """The trial's row of the table."""
    print(trial.title)
    symbols = re.findall(r"\b(Kernels_\w+)\(", (trial.baseline / "Kernels.h").read_text())
    cells = []
    for compiler in COMPILERS:
        libraries = timer.build(compiler, trial.baseline), timer.build(compiler, trial.candidate)
        long, short = (timer.compare(*libraries, length, symbols) for length in (LONG, SHORT))
        mean, worst, short_mean = report(compiler, LONG, long), min(long.values()), report(compiler, SHORT, short)
        cells.append(f"**{mean:.2f}** ({worst:.2f}; {short_mean:.2f})")
        if trial.has_goals and (mean < goal_of(compiler) or worst < SLOWEST or short_mean < 1):
            misses.append(f"{' '.join(compiler)} misses {goal_of(compiler)}x, {SLOWEST}x each, or 1x on short inputs")
    return cells


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    misses: list[str] = []
    with tempfile.TemporaryDirectory() as name:
        kc, work = sys.argv[1], Path(name)
        trials = extracted_trials(kc, work) + own_trials(kc, work, "second") + own_trials(kc, work, "tuning")
        timer = Timer(work)
        print_table("Kernels", {trial.title: run(trial, timer, misses) for trial in trials})
    print("\n".join(misses) or "All goals are met.")
    return int(bool(misses))


if __name__ == "__main__":
    sys.exit(main())
