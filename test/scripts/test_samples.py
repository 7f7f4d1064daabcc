#!/usr/bin/env python3
"""Each sample compiles with no diagnostic, and its client passes with gcc, clang and the sanitizers.

usage: test_samples.py KC
"""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "test"))
from run_cases import BUILDS, WARNINGS  # noqa: E402


def failure(kc, sample):
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)

        def commands():
            yield [kc, "--emit-c", *sorted(sample.glob("*.ir")), "-o", out]
            for build in BUILDS:
                sources = [*sorted(out.glob("*.c")), sample / "client.c"]
                yield [*build, "-std=c11", *WARNINGS, "-I", out, *sources, "-o", out / "client"]
                yield [out / "client"]

        for command in commands():
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode != 0 or done.stderr:
                return f"{sample.name}: {Path(command[0]).name} exited {done.returncode}\n{done.stderr}"
    return None


def main():
    samples = sorted(client.parent for client in ROOT.glob("samples/*/client.c"))
    with ThreadPoolExecutor(2) as pool:
        failures = [text for text in pool.map(lambda sample: failure(sys.argv[1], sample), samples) if text]
    print(*failures, f"{len(samples) - len(failures)} passed, {len(failures)} failed", sep="\n")
    return int(bool(failures) or not samples)


if __name__ == "__main__":
    sys.exit(main())
