#!/usr/bin/env python3
"""kc --verify on F*'s output, and from run to run. test/cases/verify has the rules of the proofs.

usage: test_verify.py KC [TEST...]
"""

import os

from harness import QUEUE, ROOT, Scratch, main

KERNELS = ROOT / "test/fstar/kernels/Kernels.krml"
CRYPTO = sorted((ROOT / "test/fstar/crypto").glob("*.krml"))

MAILBOX = """module Queue
spec sound(q: buf<ring<message>>): bool =
  valid(q, 1) && valid(q->cells, q->capacity) && q->first < q->capacity && q->used <= q->capacity
    && q->capacity < 0x8000_0000
contract post(q, m)
  requires sound(q) separate modifies q, q->cells
  ensures sound(q) && result == (old(q->used) < q->capacity)
contract take(q)
  requires sound(q) separate modifies q
  ensures sound(q) && (result == None) == (old(q->used) == 0)
contract destroy(q) requires sound(q) separate frees q frees q->cells
"""

ENCRYPT = """module Crypto.ChaCha20
contract encrypt(out, text, len, key, nonce, counter)
  requires valid(out, len) && valid(text, len) && valid(key, 32) && valid(nonce, 12)
  modifies out
"""

WRITER = """module Kernels
contract writer_bytes(out, a, b, n)
  requires valid(out, 1) && valid(out->data, out->pos + n) && valid(a, n) && valid(b, 1)
  requires out->pos + n <= 0xffff_ffff
  separate
  modifies out, out->data
  ensures out->pos == old(out->pos) + n
contract count_equal(out, a, b, n)
  requires valid(out, 1) && valid(a, n) && valid(b, n)
  modifies out
"""


class Verify(Scratch):
    def check(self, inputs, contracts, verified, faults):
        done = self.kc("--verify", *inputs, self.write("contracts.ir", contracts))
        for name in verified:
            self.assertIn(f"Verified: {name}\n", done.stdout)
        self.assertRegex(done.stdout, r"Not checked: \d+ extracted functions? with no `contract`")
        for old, new, kind in faults:
            with self.subTest(old):
                self.assertIn(old, contracts)
                changed = self.write("contracts.ir", contracts.replace(old, new, 1))
                done = self.kc("--verify", *inputs, changed, status=1)
                self.assertRegex(done.stderr, rf"error: .*\[{kind}\]")

    def test_records_and_generics(self):
        self.check([QUEUE / "Queue.krml"], MAILBOX, ["Queue.post", "Queue.take", "Queue.destroy"], [
            ("q->first < q->capacity", "q->first <= q->capacity", "bounds"),
            (" frees q->cells", "", "lifetime"),
        ])

    def test_callees_with_no_contract_are_checked_at_their_calls(self):
        self.check(CRYPTO, ENCRYPT, ["Crypto.ChaCha20.encrypt"], [("valid(key, 32)", "valid(key, 31)", "bounds")])

    def test_loops_get_invariants_for_their_counters(self):
        self.check([KERNELS], WRITER, ["Kernels.writer_bytes", "Kernels.count_equal"], [
            ("out->data, out->pos + n", "out->data, out->pos + 3", "bounds"),
            ("old(out->pos) + n", "old(out->pos)", "postcondition"),
        ])

    def test_verdicts_do_not_depend_on_the_threads(self):
        files = [ROOT / f"test/cases/verify/{name}.ir" for name in ("heap", "records", "counterexamples")]
        core = {min(os.sched_getaffinity(0))}
        many = self.kc("--verify", *files, status=1)
        one = self.kc("--verify", *files, status=1, preexec_fn=lambda: os.sched_setaffinity(0, core))
        self.assertEqual((many.stdout, many.stderr), (one.stdout, one.stderr))

    def test_the_benchmark_is_proved(self):
        done = self.kc("--verify", ROOT / "bench/verify/dozen.ir")
        self.assertTrue(done.stdout.endswith("12 functions verified, 0 failed\n"), done.stdout)


if __name__ == "__main__":
    main()
