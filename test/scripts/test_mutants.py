#!/usr/bin/env python3
"""Seeded edits of the samples crash nothing, and those that compile give valid C."""

import sys

from harness import KC, QUEUE, ROOT, Scratch, main


class Mutants(Scratch):
    def test_what_still_compiles_gives_valid_c(self):
        originals = [*sorted(ROOT.glob("samples/*/*.ir")), QUEUE / "other-encodings/Queue.json.krml"]
        (self.folder / "mutants").mkdir()
        self.call(KC.parent / "test/fuzz/kc_wander", 1, 150, "mutants", *originals)
        self.assertFalse(set(self.files("mutants").values()) >= {path.read_bytes() for path in originals})
        self.call(sys.executable, ROOT / "test/fuzz/check_corpus.py", KC, "mutants")


if __name__ == "__main__":
    main()
