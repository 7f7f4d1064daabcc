#!/usr/bin/env python3
"""Speed of kc's C for the cryptographic samples, against its plain C.

usage: crypto.py KC
"""

import re
import sys
import tempfile
from pathlib import Path

from comparison import COMPILERS, HERE, LONG, PLAIN, ROOT, SHORT, Timer, emit, print_table, report

# The modules are one program, so calls between them need not go through the shared library's tables.
ONE_PROGRAM = ["-fno-semantic-interposition", "-Wl,-Bsymbolic"]


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    patterns = ["samples/chacha20poly1305/*.ir", "samples/sha256/*.ir", "test/fstar/crypto/*.krml"]
    inputs = [path for pattern in patterns for path in sorted(ROOT.glob(pattern))]
    kernels = HERE / "crypto_kernels.c"
    symbols = re.findall(r"\b(Kernels_\w+)\(", kernels.read_text())
    rows: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        timer = Timer(work)
        folders = emit(sys.argv[1], work / "plain", *inputs, *PLAIN), emit(sys.argv[1], work / "full", *inputs)
        for compiler in COMPILERS:
            plain, full = (timer.build(compiler, folder, kernels, *ONE_PROGRAM) for folder in folders)
            long, short = (timer.compare(plain, full, length, symbols) for length in (LONG, SHORT))
            report(compiler, LONG, long)
            report(compiler, SHORT, short)
            for kernel in long:
                rows.setdefault(f"`{kernel}`", []).append(f"**{long[kernel]:.2f}** ({short[kernel]:.2f})")
    print_table("Sample", rows)
    return 0


if __name__ == "__main__":
    sys.exit(main())
