"""Times two builds of the same C functions against each other, with one C compiler and the same flags."""

import shutil
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
Compiler = tuple[str, str]
COMPILERS = [("gcc", "-O2"), ("gcc", "-O3"), *((name, "-O2") for name in ("clang", "clang-19") if shutil.which(name))]
# kc's C with none of its inferences has the shape of KaRaMeL's.
PLAIN = ["-O0", "--no-const", "--no-restrict"]
LONG, SHORT = 1024, 32


def call(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{Path(str(command[0])).name} failed: {done.stderr.strip()[:600]}")
    return done.stdout


def emit(kc: str, folder: Path, *arguments: object) -> Path:
    call(kc, "--emit-c", *arguments, "-o", folder)
    return folder


class Timer:
    def __init__(self, work: Path) -> None:
        self.work = work
        call("gcc", "-O2", HERE / "time_kernels.c", "-ldl", "-o", work / "time")

    def build(self, compiler: Compiler, folder: Path, *more: object) -> Path:
        library = self.work / f"{folder.name}{''.join(compiler)}.so"
        if not library.exists():
            aligned = ["-falign-functions=64", "-falign-loops=64"]
            call(*compiler, *aligned, "-shared", "-fPIC", "-I", folder, *sorted(folder.glob("*.c")), *more,
                 "-o", library)
        return library

    def compare(self, baseline: Path, candidate: Path, length: int, symbols: list[str]) -> dict[str, float]:
        """Each function's speed-up. Stops if the two builds give different results."""
        lines = call(self.work / "time", baseline, candidate, length, *symbols).splitlines()
        return {line.split()[0].removeprefix("Kernels_"): float(line.split()[1]) for line in lines}


def report(compiler: Compiler, length: int, ratios: dict[str, float]) -> float:
    mean = geometric_mean(ratios.values())
    each = ", ".join(f"{name} {ratio:.2f}" for name, ratio in ratios.items())
    print(f"  {' '.join(compiler)}, n={length}: {mean:.2f}x | {each}", flush=True)
    return mean


def print_table(corner: str, rows: dict[str, list[str]]) -> None:
    """In Markdown, as docs/performance.md has it: one column for each compiler."""
    print(f"\n| {corner} | {' | '.join(' '.join(compiler) for compiler in COMPILERS)} |")
    print(f"|{'---|' * (len(COMPILERS) + 1)}")
    for title, cells in rows.items():
        print(f"| {title} | {' | '.join(cells)} |")
    print()
