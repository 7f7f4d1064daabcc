#!/usr/bin/env python3
"""Checks what the fuzzer cannot: an input that kc accepts gives valid C, and the same C once printed as .ir.

usage: check_corpus.py KC FOLDER...
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

KC = Path(sys.argv[1]).resolve()
# These put the input's own C into the output, or leave declarations to it.
FOREIGN = (b"rologue", b"pilogue", b"@macro", b"Macro", b"@runtime", b"@ifdef", b"IfDef")


def verdict(path):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def run(*command):
            return subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")

        def emit(source, output):
            status = run(KC, "--emit-c", source, "-o", output).returncode
            return status, {file.relative_to(folder / output): file.read_bytes()
                            for file in (folder / output).rglob("*.[ch]")}

        contents = path.read_bytes()
        # libFuzzer's files have no suffix.
        source = folder / ("input.krml" if contents.startswith((b"[", b"\x84")) else "input.ir")
        source.write_bytes(contents)
        status, files = emit(source, "out")
        if status != 0:
            return "refused" if status == 1 else f"kc exits with {status}"
        run(KC, "--emit-ir", source, "-o", "printed.ir")
        if emit("printed.ir", "again") != (0, files):
            return "the printed .ir gives other C"
        if any(word in contents for word in FOREIGN):
            return "accepted"
        includes = "".join(f'#include "{file}"\n' for file in files
                           if file.suffix == ".h" and not file.name.startswith("kc"))
        (folder / "client.c").write_text(includes + "extern int client;\n")
        compiled = run("gcc", "-std=c11", "-pedantic-errors", "-fsyntax-only", "-I", "out", "client.c",
                       *folder.glob("out/*.c"))
        error = next((line for line in compiled.stderr.splitlines() if "error: " in line), "accepted")
        # Extracted code leaves a type that it does not define to the user's headers.
        is_extracted = source.suffix == ".krml" or b"@extracted" in contents
        return "accepted" if is_extracted and "unknown type name" in error else error


def main():
    inputs = [path for folder in sys.argv[2:] for path in sorted(Path(folder).iterdir())]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = list(pool.map(verdict, inputs))
    failures = [f"{path}: {text}" for path, text in zip(inputs, verdicts) if text not in ("accepted", "refused")]
    print(*failures, f"{len(inputs)} inputs: {verdicts.count('refused')} refused, {len(failures)} failures", sep="\n")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
