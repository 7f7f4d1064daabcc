#!/usr/bin/env python3
"""The samples and the F* extractions run clean under kc_monitor, whose path is the argument."""

import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "scripts"))
from harness import KC as MONITOR, ROOT, Scratch, main  # noqa: E402


class Monitored(Scratch):
    def check_programs(self, folders, clients):
        self.assertTrue(folders)
        for folder in folders:
            inputs = [*folder.glob("*.ir"), *folder.glob("*.krml"), clients / f"{folder.name}.ir"]
            for flags in ([], ["--analysis-limit", 1]):
                with self.subTest(program=folder.name, flags=flags):
                    done = self.call(MONITOR, *inputs, *flags)
                    if not flags:
                        self.assertRegex(done.stderr, r"transformed: checked [1-9]\d* const")

    def test_samples(self):
        self.check_programs(sorted(client.parent for client in ROOT.glob("samples/*/client.c")), ROOT / "test/witness")

    def test_extractions(self):
        self.check_programs(sorted((ROOT / "test/fstar").iterdir()), HERE / "clients")

    def monitor(self, declarations, status):
        return self.call(MONITOR, self.write("m.ir", "module M\n" + declarations), status=status).stderr

    def test_a_failed_check_fails_the_run(self):
        self.assertIn("status is 253", self.monitor("fn main(): i32 = TestLib.checku32(1, 2); 0", 1))

    def test_a_fault_fails_the_run(self):
        source = "fn main(argc: i32, argv: buf<string>): i32 = 1 / (argc - 1)"
        self.assertIn("as written: m.ir:2", self.monitor(source, 1))

    def test_an_unknown_external_leaves_it_unfinished(self):
        self.assertIn("absent", self.monitor("val absent(x: u32): i32\nfn main(): i32 = absent(1)", 3))


if __name__ == "__main__":
    main()
