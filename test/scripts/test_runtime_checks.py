#!/usr/bin/env python3
"""--runtime-checks stops each call that breaks a contract or a bound, and no other.

usage: test_runtime_checks.py KC
"""

import signal

from harness import BUILDS, ROOT, WARNINGS, Scratch, main

SOURCE = ROOT / "test/checks/guarded.ir"

RIGHT = [
    "words(w, w + 2, 2)",
    "words(w, w, 0)",
    "words(NULL, NULL, 0)",
    "in_place(b, b, 4)",
    "in_place(b, b + 4, 4)",
    "ranges(b, b, 2)",
    "mix(b, b + 4, b + 4)",
    "drain(NULL, b)",
    "drain(&s, b + 4)",
    "beside(&p, p.right)",
    "sometimes(b, b, 1)",
    "fits(1, 2, 3)",
    "fits_wide(0, UINT64_MAX, UINT64_MAX)",
    "scaled(-3, 2)",
    "by_spec(&s)",
    "sorted(b, 3)",
    "sorted(NULL, 0)",
    "unknowable(NULL, 0)",
    "last_is_zero(NULL, 0)",
    "last_is_zero(b, 6)",
    "divides(5, 0)",
    "shifts(1, 40)",
    "beyond(b, b, UINT64_MAX - 8)",
    "larger(b, b + 2, 2)",
    "firsts(b, b + 1)",
    "overhang(b, b + 4, 4)",
    "past_array(&p, w, UINT64_MAX - 8)",
    "past_array(&p, w, 5)",
    "after_free()",
    "distinct(b + 4, b + 4, 0)",
    "at(b, 4, 3)",
    "of_span(&s, 3)",
    "of_table(2)",
    "of_array(&p, 1)",
    "of_heap(4, 3)",
    "walk(b, 8)",
    "copy_in(b, 0, 3) == 1 || (abort(), 0)",
    "copy_in(NULL, 8, 0)",
    "clear(b, 4)",
    "word_at(b, 8, 4)",
    "through_helper(b, 4, 4)",
    "through_helper(NULL, 0, 0)",
]

# Each call, and the text that its failure shows. That text's line is the one that it must name.
WRONG = [
    ("words(w, w + 1, 2)", "valid(src, n) && disjoint(out, src)", "words requires disjoint(out, src)"),
    ("words(w + 1, w, 2)", "valid(src, n) && disjoint(out, src)", "disjoint(out, src)"),
    ("words(none, w, 1)", "valid(src, n) && disjoint(out, src)", "words requires valid(out, n)"),
    ("in_place(b, b + 3, 4)", "eq_or_disjoint", "eq_or_disjoint(out, src)"),
    ("ranges(b, b, 1)", "out[at : 2]", "disjoint(out[at : 2], src[0 : 2])"),
    ("mix(b, b + 4, b + 3)", "  separate", "out and b to be separate"),
    ("drain(&s, b + 3)", "  separate\n= if", "out and s->data to be separate"),
    ("beside(&p, p.left + 1)", "disjoint(p->left", "disjoint(p->left, out)"),
    ("sometimes(b, b + 1, 2)", "n > 1 ==>", "n > 1 ==> disjoint(out, src)"),
    ("fits(UINT32_MAX, 2, 3)", "fn fits(", "at + n <= size"),
    ("fits_wide(1, 3, 2)", "fn fits_wide", "at <= size - n"),
    ("scaled(-4, 2)", "fn scaled", "a * b - 1 >= -7"),
    ("scaled(0, 1)", "fn scaled", "b % 2 == 0"),
    ("by_spec((s.len = 9, &s))", "fn by_spec", "s->len <= 8"),
    ("sorted(b, 6)", "forall", "forall k in 0 .. n - 1"),
    ("last_is_zero(b, 5)", "fn last_is_zero", "p[n - 1] == 0"),
    ("divides(5, 2)", "fn divides", "n % k == 0"),
    ("shifts(4, 1)", "fn shifts", "x >> by == 0"),
    ("beyond(b, b + 1, 1)", "out[at : 1]", "disjoint(out[at : 1], src[0 : 1])"),
    ("larger(b, b + 2, 3)", "  requires disjoint(a, b)", "disjoint(a, b)"),
    ("firsts(b, b)", "fn firsts", "disjoint(a[0 : 1], b[0 : 1])"),
    ("overhang(b, b + 3, 4)", "a[1 : 64]", "disjoint(a[1 : 64], b[0 : 64])"),
    ("past_array(&p, p.left + 1, 1)", "p->left[i : 1]", "disjoint(p->left[i : 1], q)"),
    ("distinct(b, b, 1)", "fn distinct", "a != b"),
    ("at(b, 4, 4)", "fn at(", "p[i] is out of bounds, by valid(p, n)"),
    ("at(b + 1, 4, -1)", "fn at(", "p[i] is out of bounds"),
    ("of_span(&s, 4)", "fn of_span", "s->data[i] is out of bounds"),
    ("of_table(3)", "fn of_table", "table[i] is out of bounds"),
    ("of_array(&p, 2)", "fn of_array", "p->left[i] is out of bounds"),
    ("of_heap(4, 4)", "let x = p[i]", "p[i] is out of bounds"),
    ("walk(b, 4)", "while cursor", "cursor[0] is out of bounds"),
    ("copy_in(b, 1, 3)", "next(&calls)", "is out of bounds"),
    ("clear(b, 5)", "fn clear", "wipe(p, n) is out of bounds"),
    ("word_at(b, 8, 5)", "load32_le", "is out of bounds, by valid(p, n)"),
    ("through_helper(b, 4, 5)", "fn through_helper", "zero(p, m) is out of bounds"),
]

CLIENT = """
#include <stdlib.h>
#include "Guarded.h"

int main(int argc, char **argv) {
  uint8_t b[8] = {1, 2, 3, 4, 5, 0, 0, 0};
  uint32_t w[4] = {0};
  uint32_t *volatile none = NULL;
  Guarded_span s;
  Guarded_pair p = {{0}, {0}};
  s.data = b;
  s.len = 4;
  switch (argc > 1 ? atoi(argv[1]) : -1) {
%s
  }
  return 0;
}
"""


class RuntimeChecks(Scratch):
    def build(self, compiler, *flags):
        calls = RIGHT + [call for call, _, _ in WRONG]
        cases = "\n".join(f"  case {i}: (void)(Guarded_{call}); break;" for i, call in enumerate(calls))
        self.write("client.c", CLIENT % cases)
        self.call(*compiler, "-w", "-I", "out", "-c", "client.c")
        self.call(*compiler, "-std=c11", *WARNINGS, *flags, "-I", "out", *self.sources(), "client.o", "-o", "client")

    def test_each_call(self):
        self.kc("--emit-c", "--runtime-checks", SOURCE)
        text = SOURCE.read_text()
        for compiler in BUILDS:
            self.build(compiler)
            for i, call in enumerate(RIGHT):
                with self.subTest(call=call, compiler=compiler):
                    self.call("./client", i)
            for i, (call, place, shown) in enumerate(WRONG, len(RIGHT)):
                with self.subTest(call=call, compiler=compiler):
                    said = self.call("./client", i, status=-signal.SIGABRT).stderr
                    line = text[:text.index(place)].count("\n") + 1
                    self.assertIn(f"guarded.ir:{line}:", said)
                    self.assertIn(shown, said)

    def test_a_checked_function_has_no_restrict(self):
        self.kc("--emit-c", SOURCE)
        self.assertRegex(self.read("out/Guarded.h"), r"Guarded_words\([^;]*RESTRICT")
        self.kc("--emit-c", "--runtime-checks", SOURCE)
        self.assertNotRegex(self.read("out/Guarded.h"), r"Guarded_words\([^;]*RESTRICT")

    def test_an_access_that_is_shown_safe_is_not_checked(self):
        self.kc("--emit-c", "--runtime-checks", ROOT / "test/cases/bounds/runtime_checks.ir")
        self.assertNotIn("kc_checked_index", self.read("out/Checked.c"))

    def test_the_hook_can_be_replaced(self):
        self.kc("--emit-c", "--runtime-checks", SOURCE)
        self.build(BUILDS[0], "-include", "stdlib.h", "-DKC_ABORT(message)=exit(7)")
        self.call("./client", len(RIGHT), status=7)


if __name__ == "__main__":
    main()
