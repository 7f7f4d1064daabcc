#!/usr/bin/env python3
"""Each test/passes/NAME.ir, as the pass in its `//! after` line leaves it, is NAME.dump.

usage: [KC_REFRESH=1] test_passes.py KC
With KC_REFRESH it writes the dumps instead, for you to read in the diff.
"""

import os

from harness import ROOT, Scratch, main
from run_cases import directives


class Passes(Scratch):
    def test_each_dump(self):
        cases = sorted((ROOT / "test/passes").glob("*.ir"))
        self.assertTrue(cases)
        for case in cases:
            with self.subTest(case=case.name):
                [after] = directives(case.read_text(), "after")
                dump = self.kc("--check-core", "--dump-after", *after.split(), case).stdout
                if os.environ.get("KC_REFRESH"):
                    case.with_suffix(".dump").write_text(dump)
                self.assertEqual(dump, case.with_suffix(".dump").read_text())

    def test_an_unknown_pass_gets_the_list(self):
        said = self.kc("--dump-after", "parse", self.write("a.ir", "module A\n"), status=2).stderr
        self.assertIn("lower, contracts, fold", said)


if __name__ == "__main__":
    main()
