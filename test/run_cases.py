#!/usr/bin/env python3
"""Check kc against acceptance cases; cases/README.md gives their format.

usage: run_cases.py KC [FILE_OR_FOLDER...]
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

WARNINGS = "-Wall -Wextra -Wpedantic -Wcast-qual -Wshadow -Wconversion -Werror".split()
BUILDS = [
    ["gcc", "-O2"],
    ["clang", "-O3"],
    ["gcc", "-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"],
]
DIAGNOSTIC = re.compile(r"^(?:.*/)?([^/\n]+):(\d+):\d+: (error|warning): .*?(?:\[([a-z-]+)\])?$", re.M)
Node = dict[str, Any]


class Failure(Exception):
    pass


def run(*command: object) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    try:
        return subprocess.run(words, capture_output=True, text=True, errors="replace", timeout=50)
    except subprocess.TimeoutExpired:
        raise Failure(f"{words[0]} did not finish") from None


def succeed(*command: object) -> str:
    done = run(*command)
    if done.returncode != 0:
        reason = next((line for line in done.stderr.splitlines() if "error" in line), "")
        raise Failure(f"{Path(str(command[0])).name} exited {done.returncode}: {reason}")
    return done.stdout


def directives(text: str, name: str) -> list[str]:
    return re.findall(rf"^//! {name} (.*?)\s*$", text, re.M)


def descendants(node: Node) -> Iterator[Node]:
    for child in node.get("inner", []):
        yield child
        yield from descendants(child)


def declared_types(source: Path, module: str) -> tuple[dict[str, str], dict[str, str]]:
    """Map each 'owner.name' or global name to its C type: in definitions, and in prototypes."""
    unit = json.loads(succeed("clang", "-fsyntax-only", "-Xclang", "-ast-dump=json", "-I", source.parent, source))
    types: dict[str, str] = {}
    prototypes: dict[str, str] = {}
    for top in unit["inner"]:
        if not top.get("name", "").startswith(module + "_"):
            continue
        name = top["name"].removeprefix(module + "_")
        table = types
        if top["kind"] == "VarDecl":
            types[name] = top["type"]["qualType"]
        elif top["kind"] == "RecordDecl":
            name = name.removesuffix("_s")
        elif not any(child["kind"] == "CompoundStmt" for child in top.get("inner", [])):
            table = prototypes
        for node in descendants(top):
            if node.get("kind") in ("ParmVarDecl", "VarDecl", "FieldDecl") and "name" in node:
                table.setdefault(f"{name}.{node['name']}", node["type"]["qualType"])
    return types, prototypes


def qualifiers(c_type: str) -> set[str]:
    levels = [set(re.findall(r"\w+", level)) for level in c_type.split("*")]
    if "[" in c_type:  # clang shows an array parameter as a pointer, so this is a real array
        return {"fixed"} | ({"const"} & levels[-1])
    found = {"fixed"} if "const" in levels[-1] else set()
    if levels[-1] & {"restrict", "__restrict"}:
        found.add("restrict")
    if len(levels) > 1 and "const" in levels[-2]:
        found.add("const")
    return found


def check_qualifiers(text: str, source: Path) -> None:
    claims = directives(text, "is")
    types, prototypes = declared_types(source, source.stem) if claims else ({}, {})
    for claim in claims:
        name, words = claim.split(": ")
        if name not in types:
            raise Failure(f"{name} is not in the output")
        if name in prototypes and qualifiers(prototypes[name]) != qualifiers(types[name]) - {"fixed"}:
            raise Failure(f"{name} is '{types[name]}', but '{prototypes[name]}' in its prototype")
        for word in words.split():
            if (word.lstrip("!") in qualifiers(types[name])) == word.startswith("!"):
                raise Failure(f"{name} should be {word}, and is '{types[name]}'")


def check_builds(case: Path, text: str, out: Path, header: Path) -> None:
    sources = sorted(out.glob("*.c"))
    client = [path for path in [case.with_suffix(".c")] if path.exists()]
    (out / "alone").write_text(f'#include "{header.name}"\n')
    succeed("gcc", "-std=c11", *WARNINGS, "-fsyntax-only", "-I", out, "-xc", out / "alone")
    succeed("g++", *WARNINGS, "-fsyntax-only", "-I", out, "-xc++", out / "alone")
    for build in BUILDS:
        flags = [*build, "-std=c11", *WARNINGS, "-I", out]
        if not client and "fn main(" not in text:
            for source in sources:
                succeed(*flags, "-c", source, "-o", out / "object.o")
            continue
        succeed(*flags, *sources, *client, "-o", out / "program")
        done = run(out / "program")
        aborts = directives(text, "aborts")
        if bool(aborts) != (done.returncode != 0) or not all(re.search(p, done.stderr) for p in aborts):
            raise Failure(f"built by {' '.join(build[:2])}, the program exited {done.returncode}")


def check(kc: Path, case: Path, out: Path) -> None:
    text = case.read_text(encoding="utf-8-sig")
    flags = (directives(text, "kc") or ["--emit-c"])[0].split()
    emits = "--emit-c" in flags
    done = run(kc, "--check-core", *flags, case, *(["-o", out] if emits else []))
    wanted = sorted(
        (case.name, str(number), *found)
        for number, line in enumerate(text.splitlines(), 1)
        for found in re.findall(r"//! (error|warning)\[([a-z-]+)\]", line)
    )
    reported = sorted(DIAGNOSTIC.findall(done.stderr))
    if reported != wanted:
        raise Failure(f"wanted {wanted}, and got {reported}")
    refused = any(severity == "error" for _, _, severity, _ in wanted)
    if done.returncode != int(refused):
        raise Failure(f"kc exited {done.returncode}")
    if refused and any(out.iterdir()):
        raise Failure("files were written despite an error")

    outputs = {"says": done.stdout + done.stderr}
    if emits and not refused:
        module = re.findall(r"^module (\S+)", text, re.M)[-1].replace(".", "_")
        header, source = out / f"{module}.h", out / f"{module}.c"
        if not (header.exists() and source.exists()):
            raise Failure(f"{module}.h or {module}.c was not written")
        outputs |= {"header": header.read_text(), "source": source.read_text()}
        if "--dialect=checked-c" not in flags:
            check_qualifiers(text, source)
            check_builds(case, text, out, header)
    for name, output in outputs.items():
        for pattern in directives(text, name):
            if not re.search(pattern, output):
                raise Failure(f"{name} does not match {pattern}")


def verdict(kc: Path, case: Path) -> str | None:
    with tempfile.TemporaryDirectory() as out:
        try:
            check(kc, case, Path(out))
        except Failure as failure:
            return f"{case.parent.name}/{case.name}: {failure}"
    return None


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    kc = Path(sys.argv[1]).resolve()
    places = [Path(word) for word in sys.argv[2:]] or [Path(__file__).parent / "cases"]
    cases = [case for place in places for case in (sorted(place.rglob("*.ir")) if place.is_dir() else [place])]
    with ThreadPoolExecutor(2) as pool:
        failures = [line for line in pool.map(lambda case: verdict(kc, case), cases) if line]
    print(*failures, f"{len(cases) - len(failures)} passed, {len(failures)} failed", sep="\n")
    return int(bool(failures) or not cases)


if __name__ == "__main__":
    sys.exit(main())
