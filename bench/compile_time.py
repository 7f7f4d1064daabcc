#!/usr/bin/env python3
"""How fast kc compiles, and how its cost grows with ten times the input.

usage: compile_time.py KC
The yardstick is the time that `gcc -fsyntax-only` takes just to read the C that kc wrote.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
AHEAD_OF_GCC = 2.0
GROWTH = 13.0
PARAMS = "(out: buf<u32>, src: buf<u32>, k: u32): unit"


def steps(count: int) -> str:
    return "".join(
        f"  let x{i} = src[{i % 7}] +% k in out[{i % 5}] <- out[{i % 3}] ^ (x{i} >> 3);\n" for i in range(count)
    )


def many_functions(scale: int) -> str:
    contract = "requires valid(out, 8) && valid(src, 8) && disjoint(out, src) modifies out"
    return "".join(f"fn f{i}{PARAMS} {contract} =\n{steps(10)}  ()\n" for i in range(1000 * scale))


def long_function(scale: int) -> str:
    return f"fn f{PARAMS} =\n{steps(5000 * scale)}  ()\n"


def call_cycle(scale: int) -> str:
    count = 3000 * scale
    links = "".join(f"private fn f{i}{PARAMS} = if k != 0 then f{i + 1}(out, src, k - 1) end\n" for i in range(count))
    return f"{links}fn f{count}{PARAMS} = out[0] <- src[0]; f0(out, src, k)\n"


def large_table(scale: int) -> str:
    entries = ", ".join(str(i * 2654435761 % 2**32) for i in range(50_000 * scale))
    return f"let table : ibuf<u32> = icreateL[{entries}]\n"


def many_loops(scale: int) -> str:
    loop = "for i in 0 .. k do out[i] <- out[i] +% src[i + 1] *% src[0] done"
    return "".join(f"fn f{i}{PARAMS} = {loop}\n" for i in range(500 * scale))


def text_input(shape: Callable[[int], str]) -> Callable[[int, Path], Path]:
    def write(scale: int, folder: Path) -> Path:
        (folder / "in.ir").write_text("module Big\n" + shape(scale))
        return folder / "in.ir"

    return write


def many_modules(scale: int, folder: Path) -> Path:
    extracted = HERE.parent / "test" / "fstar"
    parts = [path for name in ("crypto", "queue", "kernels") for path in sorted((extracted / name).glob("*.krml"))]
    subprocess.run([sys.executable, HERE / "scale_krml.py", str(10 * scale), folder / "in.krml", *parts], check=True)
    return folder / "in.krml"


def measure(*command: object) -> tuple[float, float]:
    """Best wall time of three, in seconds, and peak memory in MB."""
    runs = []
    for _ in range(3):
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen([str(word) for word in command]).pid, 0)
        if status != 0:
            sys.exit(f"{Path(str(command[0])).name} failed")
        runs.append((time.perf_counter() - start, usage.ru_maxrss / 1024))
    return min(runs)


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    texts = (many_functions, long_function, call_cycle, large_table, many_loops)
    shapes = {shape.__name__: text_input(shape) for shape in texts}
    leads, growths = [], []
    for name, write in (shapes | {"many_modules": many_modules}).items():
        with tempfile.TemporaryDirectory() as work:
            folder = Path(work)
            small, large = (measure(sys.argv[1], "--emit-c", write(n, folder), "-o", folder / str(n)) for n in (1, 10))
            growths.append(large[0] / small[0])
            line = f"{name}: {large[0]:.3f} s, {large[1]:.0f} MB, {growths[-1]:.1f}x the time of a tenth"
            if name in shapes:
                leads.append(measure("gcc", "-fsyntax-only", folder / "10" / "Big.c")[0] / large[0])
                line += f", {leads[-1]:.2f}x as fast as gcc reads it"
            print(line)
    print(f"slowest {min(leads):.2f}x gcc's parser (goal {AHEAD_OF_GCC}); ", end="")
    print(f"worst growth {max(growths):.1f}x (limit {GROWTH})")
    return int(min(leads) < AHEAD_OF_GCC or max(growths) > GROWTH)


if __name__ == "__main__":
    sys.exit(main())
