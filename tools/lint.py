#!/usr/bin/env python3
"""Runs clang-format and clang-tidy on the C++, and flake8 and mypy on the Python.

usage: lint.py BUILD_FOLDER [PATH...]
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# C that follows the style of the emitted code.
NOT_CXX = re.compile(r"(test/(cases|fstar)|samples|runtime/(include|lib))/")
# Other versions of the clang tools lay code out differently, and have other checks.
CLANG_VERSION = "14"


def run(*command: str) -> str:
    """The output of a command that fails, or else nothing."""
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return "" if done.returncode == 0 else done.stdout or f"{command[0]} exited {done.returncode}\n"


def project_files(paths: list[str], *suffixes: str) -> list[str]:
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "--", *paths]
    names = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    return [name for name in names if name.endswith(suffixes) and (ROOT / name).exists()]


def preprocessor_flags(build: Path) -> list[str]:
    """The macros and include paths of all targets together."""
    flags: dict[str, None] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if not entry["file"].endswith(".c"):
            words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
            flags |= dict.fromkeys(word for word in words if word.startswith(("-D", "-I", "-isystem")))
    return [flag for flag in flags if flag != "-DNDEBUG"]


def tidy(sources: list[str], flags: list[str]) -> str:
    """Checks a folder as one unit, as the build compiles it: most of the time goes to the headers."""
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{ROOT / source}" // NOLINT\n' for source in sources)
        unit.flush()
        return run("clang-tidy", "--quiet", "--config-file=.clang-tidy", f"--header-filter=^{re.escape(str(ROOT))}/",
                   unit.name, "--", "-std=c++20", "-w", *flags)


def check_cxx(build: Path, files: list[str]) -> list[str]:
    if f"version {CLANG_VERSION}." not in subprocess.check_output(["clang-format", "--version"], text=True):
        print(f"lint: the C++ is not checked, since that needs version {CLANG_VERSION} of the clang tools")
        return []
    folders = defaultdict(list)
    for file in files:
        if file.endswith(".cpp"):
            folders[Path(file).parent].append(file)
    flags = preprocessor_flags(build)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        findings = list(pool.map(lambda sources: tidy(sources, flags), sorted(folders.values(), key=len, reverse=True)))
    return [run("clang-format", "--dry-run", "--Werror", *files), *findings]


def check_python(build: Path, files: list[str]) -> list[str]:
    typed = [file for file in files if not file.startswith("test/")]
    return [run("flake8", *files), run("mypy", "--strict", f"--cache-dir={build}/mypy", *typed) if typed else ""]


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    build, paths = Path(sys.argv[1]).resolve(), sys.argv[2:]
    cxx = [file for file in project_files(paths, ".cpp", ".h") if not NOT_CXX.match(file)]
    python = project_files(paths, ".py")
    findings = "".join((check_python(build, python) if python else []) + (check_cxx(build, cxx) if cxx else []))
    print(findings or f"lint: {len(cxx)} C++ files and {len(python)} Python files, no findings")
    return int(bool(findings))


if __name__ == "__main__":
    sys.exit(main())
