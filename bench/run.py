#!/usr/bin/env python3
"""Runs the benchmarks. docs/performance.md has their method and figures.

usage: run.py KC [NAME...]    with no name, all of them; verify_speed only where Frama-C is installed
"""

import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
BENCHMARKS = ["kernels", "crypto", "compile_time", "routes", "lsp_latency", "verify_speed"]


def main() -> int:
    names = sys.argv[2:] or [name for name in BENCHMARKS if name != "verify_speed" or shutil.which("frama-c")]
    if len(sys.argv) < 2 or not set(names) <= set(BENCHMARKS):
        sys.exit(f"{__doc__}\nnames: {', '.join(BENCHMARKS)}")
    missed = []
    for name in names:
        print(f"== {name}", flush=True)
        if subprocess.run([sys.executable, HERE / f"{name}.py", Path(sys.argv[1]).absolute()]).returncode != 0:
            missed.append(name)
    if missed:
        print(f"failed, or missed a goal: {', '.join(missed)}")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
