#!/usr/bin/env python3
"""Times how long `kc --lsp` takes to answer an edit in a file of 10,000 lines.

Usage: bench/lsp_latency.py build/kc
Each time runs from sending the message to reading its answer. Fails if any median passes the goal.
"""
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test" / "scripts"))
from lsp_client import Client  # noqa: E402

LINES = 10_000
EDITS = 40
GOAL_MS = 50

FUNCTION = """/// Mixes `src` into `dst`.
fn mix{i}(dst: buf<u32>, src: buf<u32>, n: u32): u32
  requires valid(dst, n) && valid(src, n) && disjoint(dst, src)
  modifies dst
= let key = create(0, 4) in
  let mutable sum = {callee} in
  for i in 0 .. n do dst[i] <- (src[i] ^ key[i % 4]) +% sum; sum <- sum +% dst[i] done;
  if sum > 7 then sum >> 1
  else sum end

"""


def source() -> str:
    count = LINES // FUNCTION.count("\n")
    return "module Big\n" + "".join(
        FUNCTION.format(i=i, callee=f"mix{i - 1}(dst, src, n)" if i % 10 else "1") for i in range(count))


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def measure(kc: Path, root: Path) -> dict[str, list[float]]:
    client = Client(kc)
    client.initialize(root)
    uri = (root / "Big.ir").as_uri()
    assert client.open(uri, source()) == []
    line = LINES // 2 + 7
    start = {"line": line, "character": 2}
    buffer = {"line": line, "character": 23}
    screen = {"start": {"line": line - 30, "character": 0}, "end": {"line": line + 30, "character": 0}}

    def break_syntax() -> None:
        assert client.change(uri, {"range": {"start": start, "end": start}, "text": ")"})

    def mend() -> None:
        assert not client.change(uri, {"range": {"start": start, "end": {**start, "character": 3}}, "text": ""})

    def hover() -> None:
        assert "restrict" in client.ask("hover", uri, buffer)["contents"]["value"]

    steps: dict[str, Callable[[], object]] = {
        "edit with a syntax error": break_syntax,
        "completion": lambda: client.ask("completion", uri, buffer),
        "edit with none": mend,
        "first hover after an edit": hover,
        "later hover": hover,
        "inlay hints for a screen": lambda: client.ask("inlayHint", uri, range=screen),
        "semantic tokens": lambda: client.ask("semanticTokens/full", uri),
    }
    times: dict[str, list[float]] = {name: [] for name in steps}
    for _ in range(EDITS):
        for name, step in steps.items():
            times[name].append(milliseconds(step))
    client.close()
    return times


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as root:
        times = measure(Path(sys.argv[1]), Path(root))
    for name, each in times.items():
        print(f"{name:26} median {statistics.median(each):6.1f} ms, best {min(each):6.1f}, worst {max(each):6.1f}")
    return int(any(statistics.median(each) > GOAL_MS for each in times.values()))


if __name__ == "__main__":
    sys.exit(main())
