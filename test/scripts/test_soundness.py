#!/usr/bin/env python3
"""--verify never proves what a run shows to be false.

usage: test_soundness.py KC [TEST...]

KC_PROGRAMS=FIRST:COUNT chooses other random programs, and KC_FAULTS=all tries every seeded fault.
"""

import os
import random
import re
import subprocess
import sys
from collections import Counter

from harness import KC, ROOT, Scratch, main

WITNESS = KC.parent / "test/witness/kc_witness"
GENERATOR = KC.parent / "test/differential/kc_differential"
SAMPLES = sorted(path.name for path in (ROOT / "samples").iterdir() if path.is_dir())

# Each is a pattern, and what one match of it becomes.
SLIPS = [
    (r"(?<=\w)\[([^]\[:\n]+)\]", r"[(\1) + 1]"),
    (r"(?<=\w)\[([^]\[:\n]*[a-z][^]\[:\n]*)\]", r"[(\1) - 1]"),
    (r"(?<![\w.])\d+(?![\w.])", lambda match: str(int(match[0]) + 1)),
    (r"(?<![\w.])[1-9]\d*(?![\w.])", lambda match: str(int(match[0]) - 1)),
    (r"(\.\. [\w>.-]+)", r"\1 + 1"),
    (r" <(?= )", " <="),
    (r" <=", " <"),
    (r" >(?= )", " >="),
    (r" >=", " >"),
    (r" == ", " != "),
    (r" \+ ", " - "),
    (r" - ", " + "),
    (r" \+% ", " + "),
    (r"(eq_or_)?disjoint\([^)]*\)", "true"),
    (r"\bvalid\([^)]*\)", "true"),
    (r"(?m)^ *(separate|frees .*|invariant .*|requires .*|ensures .*)\n", ""),
    (r"(?m)(?<=modifies )\w+, ", ""),
    (r"(?m)^ *if .* then return .* end;\n", ""),
]


def is_code(text, at):
    line = text[text.rfind("\n", 0, at) + 1:text.find("\n", at)]
    return not line.lstrip().startswith("//")


def slips_of(sample):
    for path in sorted((ROOT / "samples" / sample).glob("*.ir")):
        text = path.read_text()
        for pattern, change in SLIPS:
            for match in re.finditer(pattern, text):
                if is_code(text, match.start()):
                    new = change(match) if callable(change) else match.expand(change)
                    where = f"{path.name}:{text.count(chr(10), 0, match.start()) + 1}: {match[0]!r} as {new!r}"
                    yield where, path, text[:match.start()] + new + text[match.end():]


class Soundness(Scratch):
    def verify(self, *files):
        return subprocess.run([KC, "--verify", "--max-errors", "0", *files], cwd=self.folder, capture_output=True,
                              text=True, timeout=600)

    def with_changed(self, path, text):
        return [self.write(path.name, text) if other == path else other for other in sorted(path.parent.glob("*.ir"))]

    def test_every_sample_verifies_with_nothing_trusted(self):
        for sample in SAMPLES:
            done = self.kc("--verify", *sorted((ROOT / "samples" / sample).glob("*.ir")))
            self.assertEqual(done.stderr, "")
            self.assertRegex(done.stdout, r"^(Verified: .*\n)+\d+ functions? verified, 0 failed\n$")

    def test_known_faults_in_the_samples_are_refused(self):
        for name, old, new, kind in [
            ("xor/xor.ir", "src[i]", "src[i + 1]", "bounds"),
            ("xor/xor.ir", "which < 2", "which <= 2", "bounds"),
            ("ring/ring.ir", "  separate\n  modifies r, r->data", "  modifies r, r->data", "postcondition"),
            ("ring/ring.ir", "invariant r->count == old(r->count) + i", "", "postcondition"),
            ("ring/ring.ir", "if k < until_end", "if k <= until_end", "bounds"),
            ("parser/parser.ir", "bytes.len < 4", "bytes.len < 3", "bounds"),
            ("parser/parser.ir", "4 * total + rest.len <= message.len", "rest.len <= message.len", "overflow"),
            ("sha256/sha256.ir", "wipe(s, 1);\n  free(s)", "free(s);\n  wipe(s, 1)", "lifetime"),
            ("sha256/sha256.ir", "if s == null then return false end;", "", "null"),
            ("sha256/sha256.ir", "at <- at + count", "at <- at + count / 2", "termination"),
            ("sha256/sha256.ir", "valid(text, len)\n  separate", "valid(text, len)", "aliasing"),
            ("chacha20poly1305/aead.ir", "&& disjoint(plain, key) ", "", "aliasing"),
            ("chacha20poly1305/aead.ir", "modifies cipher, tag", "modifies cipher", "modifies"),
            ("chacha20poly1305/poly1305.ir", "(top << 24)", "(top << 26)", "postcondition"),
            ("chacha20poly1305/poly1305.ir", "    invariant ready(s)\n", "", "postcondition"),
        ]:
            with self.subTest(f"{name}: {old}"):
                path = ROOT / "samples" / name
                self.assertIn(old, path.read_text())
                done = self.verify(*self.with_changed(path, path.read_text().replace(old, new, 1)))
                self.assertEqual(done.returncode, 1)
                self.assertRegex(done.stderr, rf"error: .*\[{kind}\]")

    def test_no_seeded_fault_that_fails_a_run_is_accepted(self):
        counts = Counter()
        for sample in SAMPLES:
            slips = list(slips_of(sample))
            if os.environ.get("KC_FAULTS") != "all":
                slips = random.Random(1).sample(slips, 6)
            user = ROOT / f"test/witness/{sample}.ir"
            original = sorted((ROOT / "samples" / sample).glob("*.ir"))
            self.assertEqual(self.call(WITNESS, *original, user).stdout, "ok\n")
            for where, path, text in slips:
                files = self.with_changed(path, text)
                done = self.verify(*files)
                self.assertIn(done.returncode, (0, 1), where)
                if done.returncode == 1:
                    outcome = ("ill-formed" if "verified" not in done.stdout else
                               "refused, confirmed by a run" if "confirmed by" in done.stderr else
                               "refused" if "counterexample:" in done.stderr else "unknown")
                else:
                    ran = self.call(WITNESS, *files, user).stdout
                    # A stronger precondition is the fault of the code that calls the sample.
                    outcome = "accepted, with a new precondition" if str(user) in ran else "accepted"
                    with self.subTest(where):
                        self.assertFalse(ran.startswith("fault") and str(user) not in ran, ran)
                counts[outcome] += 1
                if outcome == "unknown":
                    print("unknown:", where, file=sys.stderr)
        print(dict(counts), file=sys.stderr)
        self.assertGreater(counts["accepted"] * counts["refused, confirmed by a run"], 0)

    def probed(self, seed):
        """A random program with few unknown inputs, and a numbered probe of each value that it shows."""
        text = self.call(GENERATOR, "--family", "general", "--first", seed, "--count", 1, "--print").stdout
        chance = random.Random(seed)
        text = re.sub(r"World\.input\(\)", lambda _: f"{chance.randrange(2 ** 32)}u32", text)
        text = re.sub(r" World\.randomise\([^;]*;", lambda match: chance.choice(["", "", match[0]]), text)
        text = re.sub(r"(?m)^  World\.show_bytes\((.*) as cbuf<u8>, (\d+)\);",
                      lambda match: "\n".join(f"  World.show(({match[1]} as cbuf<u32>)[{index}] as u64);" for index in
                                              {0, chance.randrange(int(match[2]) // 4), int(match[2]) // 4 - 1})
                      if int(match[2]) >= 4 else "", text)
        numbers = iter(range(10 ** 6))
        return re.sub(r"World\.show\(", lambda _: f"\nProbe.probe({next(numbers)}, ", text)

    def test_no_value_of_a_real_run_is_proved_impossible(self):
        first, count = map(int, os.environ.get("KC_PROGRAMS", "1:5").split(":"))
        world = ROOT / "test/differential/world.ir"
        head = "module Probe\nval chosen: u32\nval probe(id: u32, value: u64): unit modifies none\n"
        probes = 0
        for seed in range(first, first + count):
            text = self.probed(seed)
            files = [world, self.write("probe.ir", head), self.write("program.ir", text)]
            *lines, outcome = self.call(WITNESS, *files).stdout.splitlines()
            seen = dict(line.split()[1:] for line in reversed(lines))
            if outcome != "ok" or not seen:
                continue
            # Each probe denies what it saw. A failed obligation is assumed, so only one is in force at a time.
            denial = " || ".join(f"id == {number} && value == {value}" for number, value in seen.items())
            self.write("probe.ir", f"{head}requires !(id == chosen && ({denial}))\n")
            done = self.verify("--resource-limit", "1", *files)
            with self.subTest(seed=seed):
                self.assertEqual(done.returncode, 1, done.stderr[-500:])
                source = text.splitlines()
                failed = {source[int(line) - 1].split(",")[0] for line in
                          re.findall(r"(?m)^program.ir:(\d+):1: error: .*\[(?:precondition|unknown)\]", done.stderr)}
                if not re.search("cannot verify|was not tried", done.stderr):
                    self.assertEqual([number for number in seen if f"Probe.probe({number}" not in failed], [])
                    probes += len(seen)
        print(probes, "probes", file=sys.stderr)
        self.assertGreater(probes, 5 * count)


if __name__ == "__main__":
    main()
