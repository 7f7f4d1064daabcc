#!/usr/bin/env python3
"""The routes through kc that compile_time.py leaves out: their time, memory and growth.

usage: routes.py KC
"""

import json
import sys
import tempfile
from pathlib import Path

from compile_time import GROWTH, HERE, many_functions, measure, text_input

SMALL_FILE_SECONDS = 0.005


def deep_generics(scale: int) -> str:
    """Each of many types is boxed 30 times, by as many generic functions."""
    levels = "".join(f"private fn g{i}<t>(x: t): u32 = g{i + 1}(box {{ v = x }}) +% 1\n" for i in range(30))
    users = "".join(f"type r{i} = {{ a: u32 }}\nfn use{i}(x: r{i}): u32 = g0(x)\n" for i in range(20 * scale))
    return f"type box<t> = {{ v: t }}\n{levels}private fn g30<t>(x: t): u32 = 0\n{users}"


def large_match(scale: int) -> str:
    cases = range(3000 * scale)
    constructors = "".join(f"| C{i}(a: u32, b: u8)\n" for i in cases)
    arms = "".join(f"case C{i}(a, _) => a +% {i}\n" for i in cases)
    return f"type t =\n{constructors}fn f(x: t): u32 = match x with\n{arms}end\n"


def thousand_modules(scale: int) -> str:
    names = ["Big", *(f"M{i}" for i in range(100 * scale))]
    return "fn f(p: buf<u32>): u32 = p[0]\n" + "".join(
        f"module {name}\nfn f(p: buf<u32>): u32 = p[1] <- 2; {before}.f(p)\n" for before, name in zip(names, names[1:])
    )


def json_input(scale: int, folder: Path) -> Path:
    version, files = json.loads((HERE.parent / "test/fstar/queue/other-encodings/Queue.json.krml").read_text())
    text = json.dumps(files, separators=(",", ":"))[1:-1]
    copies = ",".join(text.replace("Queue", f"Queue{i}") for i in range(100 * scale))
    (folder / "in.krml").write_text(f"[{version},[{copies}]]")
    return folder / "in.krml"


# Small inputs first: Linux counts this script's own peak memory into that of a process it starts.
ROUTES = {
    "a thousand modules": ("--emit-c", text_input(thousand_modules)),
    "deep generics": ("--emit-c", text_input(deep_generics)),
    "large match": ("--emit-c", text_input(large_match)),
    "--check": ("--check", text_input(many_functions)),
    "--emit-ir": ("--emit-ir", text_input(many_functions)),
    "JSON input": ("--emit-c", json_input),
}


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    kc, growths = sys.argv[1], []
    for name, (action, write) in ROUTES.items():
        with tempfile.TemporaryDirectory() as work:
            folder = Path(work)
            small, large = (
                measure(kc, action, write(n, folder), *([] if action == "--check" else ["-o", folder / str(n)]))
                for n in (1, 10)
            )
            growths.append(large[0] / small[0])
            print(f"{name}: {large[0]:.3f} s, {large[1]:.0f} MB, {growths[-1]:.1f}x the time of a tenth")
    with tempfile.TemporaryDirectory() as work:
        seconds, _ = measure(kc, "--emit-c", HERE.parent / "samples/xor/xor.ir", "-o", work)
    print(f"a small file: {1000 * seconds:.1f} ms (goal {1000 * SMALL_FILE_SECONDS:.0f})")
    return int(max(growths) > GROWTH or seconds > SMALL_FILE_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
