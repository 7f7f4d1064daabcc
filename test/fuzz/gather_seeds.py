#!/usr/bin/env python3
"""Sorts the project's inputs into a folder for each reader: its files, and what its .krml tests write.

usage: gather_seeds.py KC FOLDER
"""

import hashlib
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "scripts"))
import harness  # noqa: E402

FOLDER = Path(sys.argv[2])
LONGEST = 16384


def keep(name, contents):
    reader = "ir" if name.endswith(".ir") else "json" if contents.startswith(b"[") else "krml"
    if name.endswith((".ir", ".krml")) and len(contents) <= LONGEST:
        (FOLDER / reader).mkdir(parents=True, exist_ok=True)
        (FOLDER / reader / hashlib.sha1(contents).hexdigest()).write_bytes(contents)


def write_and_keep(test, name, contents, write=harness.Scratch.write):
    write(test, name, contents)
    keep(name, (test.folder / name).read_bytes())
    return name


for top in ("samples", "test"):
    for path in (harness.ROOT / top).rglob("*"):
        if path.is_file():
            keep(path.name, path.read_bytes())
harness.Scratch.write = write_and_keep
unittest.main("test_krml", argv=sys.argv[:1], exit=False)
