#!/usr/bin/env python3
"""The .krml reader and bundles: each construct is compiled and run, and each damage refused.

usage: test_krml.py KC
"""

import random
import re
import subprocess
import tempfile
from pathlib import Path

from harness import BUILDS, KC, ROOT, WARNINGS, Scratch, main
from krml_builder import (ANY, BOOL, I32, POP, PUSH, U8, U32, U64, UNIT, UNIT_TYPE, Con, alias, arrow, buf, call,
                          constant, create, external, fun, function, integer, let, marshal_file, match, named, number,
                          op, pvar, read, record, seq, to_json, to_marshal, top, var, variant, write)

FSTAR = ROOT / "test/fstar"
TRUE, FALSE = Con("EBool", True), Con("EBool", False)


class Krml(Scratch):
    def put(self, contents, name="M.krml"):
        return self.write(name, contents)

    def emit(self, *arguments):
        """The text of each file that kc writes."""
        self.out = Path(tempfile.mkdtemp(dir=self.folder))
        self.kc("--emit-c", *arguments, "-o", self.out)
        return {str(path.relative_to(self.out)): path.read_text() for path in self.out.rglob("*.[ch]")}

    def run_client(self, client):
        (self.out / "client.c").write_text(client)
        program = self.out / "client"
        self.call(*BUILDS[-1], "-std=c11", *WARNINGS, "-I", self.out, *self.out.glob("*.c"), "-o", program)
        self.call(program, env={"ASAN_OPTIONS": "detect_leaks=0"})

    def holds(self, decls, *facts, prelude="", encodings=(to_json, to_marshal)):
        """Each fact is a C expression. Every encoding, and the printed .ir, must give the same C."""
        files = None
        for encode in encodings:
            emitted = self.emit(self.put(encode([("M", decls)])))
            self.assertEqual(emitted, files or emitted)
            files = emitted
        self.assertEqual(self.emit(self.put(self.kc("--emit-ir", "M.krml").stdout, "M.ir")), files)
        checks = "".join(f"  assert({fact});\n" for fact in facts)
        self.run_client(f'#include "M.h"\n#include <assert.h>\n{prelude}\nint main(void) {{\n{checks}}}\n')
        return files


class Constructs(Krml):
    def test_a_substituted_function_with_its_own_frame_can_be_a_pointer(self):
        signature = arrow(buf(U32), buf(U32))
        scratch = let("b", buf(U32), create(number(7), 2),
                      seq(write(var(1), 0, read(var(0), 1)), POP, call("M.note", UNIT), var(1)))
        self.holds([
            function("M.note", [("u", UNIT_TYPE)], UNIT_TYPE, UNIT),
            function("M.fill", [("p", buf(U32))], buf(U32), seq(PUSH, scratch), ["Private", "Substitute"]),
            function("M.get", [("u", UNIT_TYPE)], signature, top("M.fill")),
        ], "*M_get()(&word) == 7", prelude="static uint32_t word;")

    def test_names_that_repeat_do_not_capture(self):
        inner = let("x", U32, number(100), op("Add", op("Mult", var(2), var(1)), var(0)))
        pair = Con("ETuple", [number(7), number(2)])
        self.holds([
            function("M.shadow", [("x", U32)], U32, let("x", U32, op("Add", var(0), number(1)), inner)),
            function("M.twins", [("x", U32), ("x", U32), ("x0", U32)], U32,
                     op("Sub", op("Sub", var(2), var(1)), var(0))),
            function("M.wild", [], U32,
                     match(pair, (Con("PTuple", [pvar("_"), pvar("_")]), op("Sub", var(1), var(0))))),
            function("M.words", [("end", U32), ("create", U32)], U32, read(create(op("Add", var(1), var(0)), 1))),
            function("M.rest", [("b", BOOL)], BOOL,
                     match(var(0), (Con("PBool", True), FALSE), (pvar("b"), op("Not", var(0), width="Bool")))),
        ], "M_shadow(3) == 112", "M_twins(10, 3, 1) == 6", "M_wild() == 5", "M_words(1, 2) == 3",
            "M_rest(false) && !M_rest(true)")

    def test_literals(self):
        spellings = {"010": 10, "0x1F": 31, "0o17": 15, "0b101": 5, "1_000": 1000, "4294967295": 2**32 - 1}
        decls = [constant(f"M.k{i}", U32, number(text)) for i, text in enumerate(spellings)]
        self.holds(decls + [
            constant("M.least", integer("Int64"), number(-2**63, "Int64")),
            constant("M.real", integer("Float64"), number("-25e-1", "Float64")),
            constant("M.huge", integer("CInt"), number(2**255 - 19, "CInt"), ["Private"]),
            function("M.bytes", [], buf(U8), Con("ECast", Con("EString", "hé"), buf(U8))),
            function("M.text", [], named("Prims.string"), Con("EString", 'a"\n??/é')),
        ], *[f"M_k{i} == {value}U" for i, value in enumerate(spellings.values())], "M_least == INT64_MIN",
            "M_real < -2.49 && M_real > -2.51", "M_bytes()[2] == 0xa9 && M_bytes()[3] == 0",
            r'!strcmp(M_text(), "a\"\n?\?/\303\251")', prelude="#include <string.h>")

    def test_a_frame_ends_the_life_of_its_own_buffers_only(self):
        def after_a_frame(value):
            return seq(PUSH, let("t", buf(U32), create(number(1), 2), seq(write(var(0), 0, number(2)), POP, value)))

        eternal = let("t", buf(U32), create(number(7), 2), let(
            "b", buf(U32), create(read(var(0), 1), 2, "Eternal"), seq(POP, var(0))))
        self.holds([
            function("M.make", [("x", U32)], buf(U32), create(var(0), 3), ["MustDisappear"]),
            function("M.direct", [("x", U32)], U32, let(
                "b", buf(U32), after_a_frame(create(var(1), 3)), read(var(0), 2))),
            function("M.substituted", [("x", U32)], U32, let(
                "b", buf(U32), after_a_frame(call("M.make", var(1))), read(var(0), 2))),
            constant("M.table", buf(U32), seq(PUSH, eternal)),
        ], "M_direct(5) == 5", "M_substituted(6) == 6", "M_table[1] == 7")

    def test_json_may_start_with_a_byte_order_mark(self):
        text = to_json([("M", [constant("M.k", U32, number(1))])])
        self.assertEqual(self.emit(self.put(b"\xef\xbb\xbf" + text)), self.emit(self.put(text)))

    def test_memory_and_frames(self):
        deref = top("Pulse.Lib.Pervasives._zero_for_deref")
        listed = Con("EBufCreateL", Con("Stack"), [number(1), number(2), number(3)])
        after_pop = seq(PUSH,
                        let("b", buf(U32), create(number(4), 2), let("r", U32, read(var(0), 1), seq(POP, var(0)))))
        # The frame is pushed inside the definition of `b`, and popped outside it.
        straddling = let("b", buf(U32), seq(PUSH, create(number(6), 2)),
                         let("r", U32, read(var(0), 1), seq(POP, var(0))))
        self.holds([
            function("M.after_pop", [], U32, let("x", U32, after_pop, op("Add", var(0), number(1)))),
            function("M.straddling", [], U32, straddling),
            function("M.make", [("x", U32)], buf(U32), create(var(0), 3), ["MustDisappear"]),
            function("M.inlined", [], U32, seq(PUSH, let("b", ANY, call("M.make", number(8)), read(var(0), 2)))),
            function("M.bump", [("p", buf(U32))], UNIT_TYPE,
                     write(var(0), deref, op("Add", read(var(0), deref), number(1)))),
            function("M.copy", [], U32, let("a", buf(U32), listed, let(
                "b", buf(U32), Con("EBufCreateNoInit", Con("Heap"), number(4)), seq(
                    Con("EBufFill", var(0), number(9), number(4)),
                    Con("EBufBlit", var(1), number(1), var(0), number(0), number(2)),
                    let("r", U32, op("Mult", read(var(0), 1), read(Con("EBufSub", var(0), number(2)))),
                        seq(Con("EBufFree", var(1)), var(0))))))),
            constant("M.table", buf(U32), create(number(5), 4, "Eternal")),
            function("M.eternal", [], buf(U32), create(number(5), 4, "Eternal")),
            function("M.gap", [("p", buf(U32))], integer("PtrdiffT"),
                     Con("EBufDiff", Con("EBufSub", var(0), number(3)), var(0))),
            function("M.size", [], integer("SizeT"), Con("ESizeof", U64)),
            function("M.absent", [("p", Con("TConstBuf", U8))], BOOL,
                     call(Con("ETApp", op("Eq", width="Bool"), [buf(U8)]), var(0), Con("EBufNull", U8))),
        ], "M_after_pop() == 5", "M_straddling() == 6", "M_inlined() == 8", "M_copy() == 27", "sizeof M_table == 16",
            "(M_bump(M_table), M_table[0] == 6)", "M_eternal() != M_eternal() && M_eternal()[3] == 5",
            "M_gap(M_table) == 3", "M_size() == 8", "M_absent(NULL)")

    def test_functions_as_values(self):
        unary, binary = arrow(U32, U32), arrow(U32, U32, U32)
        step = fun([("i", U32)], UNIT_TYPE, write(var(1), 0, op("Add", read(var(1)), var(0))))
        invariant = Con("ECast", fun([("h", ANY)], UNIT_TYPE, top("Spec.nowhere")), UNIT_TYPE)
        self.holds([
            function("M.minus", [("x", U32), ("y", U32)], U32, op("Sub", var(1), var(0))),
            function("M.curried", [], U32, call(call("M.minus", number(9)), number(4))),
            function("M.apply", [("f", binary)], U32, call(var(0), number(6), number(7))),
            function("M.operator", [], U32, call("M.apply", op("Mult"))),
            function("M.section", [], U32, let("f", unary, op("Sub", number(9)), call(var(0), number(2)))),
            function("M.choose", [("f", binary)], binary, var(0)),
            function("M.over", [], U32, call("M.choose", top("M.minus"), number(5), number(1))),
            function("M.ghostly", [("proof", UNIT_TYPE), ("x", U32), ("y", U32)], U32, var(0)),
            function("M.under", [], U32, call("M.apply", call("M.ghostly", UNIT))),
            constant("M.pointer", binary, top("M.minus")),
            function("M.sum", [], U32, let("b", buf(U32), create(number(0), 1), seq(invariant, let(
                "f", arrow(U32, UNIT_TYPE), step,
                seq(call("C.Loops.for_", number(0), number(5), UNIT, var(0)), read(var(1))))))),
            function("M.differ", [("a", BOOL), ("b", BOOL)], BOOL, op("Xor", var(1), var(0), width="Bool")),
        ], "M_curried() == 5", "M_operator() == 42", "M_section() == 7", "M_over() == 4", "M_under() == 7",
            "M_pointer(3, 1) == 2", "M_sum() == 10", "M_differ(true, false) && !M_differ(true, true)")

    def test_data(self):
        either = named("M.either", U8, U64)
        point = named("M.point")
        self.holds([
            variant("M.either", [("Left", [("v", Con("TBound", 1))]), ("Right", [("v", Con("TBound", 0))])], 2),
            alias("M.choice", either),
            record("M.point", [("x", U32), ("proof", UNIT_TYPE), ("y", U32)]),
            Con("DUntaggedUnion", (["M"], "word"), [], 0, [("whole", U32), ("signed_", I32)]),
            Con("DTypeAbstractStruct", (["M"], "handle")),
            function("M.right", [("x", U64)], either, Con("ECons", either, "Right", [var(0)])),
            function("M.value", [("e", either)], U64, match(
                var(0), (Con("PCons", "Left", [Con("PConstant", Con("UInt8"), "0")]), number(99, "UInt64")),
                (Con("PCons", "Left", [pvar("v")]), Con("ECast", var(0), U64)),
                (Con("PCons", "Right", [pvar("v")]), var(0)))),
            function("M.point_at", [("x", U32)], point,
                     Con("EFlat", point, [("x", var(0)), ("proof", UNIT), ("y", number(1))])),
            function("M.slope", [("p", point)], U32,
                     match(var(0), (Con("PRecord", [("y", pvar("y")), ("x", pvar("x"))]), op("Sub", var(0), var(1))))),
            function("M.whole", [("x", U32)], named("M.word"), Con("EFlat", named("M.word"), [("whole", var(0))])),
            function("M.as_signed", [("w", named("M.word"))], I32, Con("EField", named("M.word"), var(0), "signed_")),
            function("M.same", [("h", buf(named("M.handle")))], buf(named("M.handle")), var(0)),
        ], "M_value(M_right(1ULL << 40)) == 1ULL << 40", "M_value((M_choice){.tag = M_Left}) == 99",
            "M_slope(M_point_at(8)) == 7", "sizeof(M_point) == 8", "sizeof(M_word) == 4",
            "M_as_signed(M_whole(UINT32_MAX)) == -1", "M_same((M_handle *)NULL) == NULL")

    def test_erased_and_unknown_values(self):
        array = Con("TArray", U32, (Con("UInt32"), "2"))
        box = named("M.box")
        self.holds([
            function("M.ghostly", [("ghost", ANY), ("x", U32), ("proof", UNIT_TYPE)], U32, var(1)),
            function("M.haunted", [], U32, let("g", ANY, UNIT, op(
                "Add", call("M.ghostly", var(0), number(1), Con("EAny")), call("M.ghostly", Con("EAny"), number(2),
                                                                               UNIT)))),
            function("M.erase", [("p", buf(U32))], ANY, Con("ECast", var(0), ANY)),
            function("M.recover", [("p", ANY)], U32, read(Con("ECast", var(0), buf(U32)))),
            function("M.later", [], U32,
                     let("p", buf(U32), create(Con("EAny"), 1), seq(write(var(0), 0, number(3)), read(var(0))))),
            function("M.unconst", [("p", Con("TConstBuf", U32))], U32, read(Con("ECast", var(0), buf(U32)))),
            function("M.never", [("b", BOOL)], U32,
                     op("Add", number(1), Con("EIfThenElse", var(0), number(1), Con("EAbortT", "no", U32)))),
            constant("M.untranslated", U32, Con("EAny")),
            record("M.box", [("cells", array)]),
            function("M.pack", [("x", U32)], box,
                     Con("EFlat", box, [("cells", Con("EBufCreateL", Con("Stack"), [number(1), var(0)]))])),
            function("M.second", [("b", box)], U32, read(Con("EField", box, var(0), "cells"), 1)),
            function("M.local", [], U32, let("a", array, create(number(4), 2), read(var(0), 1))),
            function("M.address", [("x", U32)], U32, read(Con("EAddrOf", var(0)))),
        ], "M_haunted() == 3", "M_recover(M_erase(&(uint32_t){7})) == 7", "M_later() == 3",
            "M_unconst(&(const uint32_t){5}) == 5", "M_never(true) == 2", "M_second(M_pack(6)) == 6", "M_local() == 4",
            "M_address(2) == 2")

    def test_constructors_that_only_json_has(self):
        def when(condition, then):
            return Con("EIfThenElse", condition, then, UNIT)

        zero = Con("EZeroForDeref", Con("SizeT"))
        turn = seq(Con("EAssign", var(0), op("Add", var(0), number(1))),
                   when(op("Eq", var(0), number(2)), Con("EContinue")),
                   when(op("Gt", var(0), number(4)), Con("EBreak")),
                   when(op("Gt", read(var(1), zero), number(50)), Con("EReturn", number(0))),
                   write(var(1), zero, op("Add", read(var(1), zero), var(0))))
        body = let("i", U32, number(0), seq(Con("EWhile", TRUE, turn), read(var(1), zero)), mutable=True)
        self.holds([function("M.count", [("p", buf(U32))], U32, body)], "M_count(&(uint32_t){0}) == 8",
                   "M_count(&(uint32_t){51}) == 0", encodings=[lambda files: to_json(files, 34)])

    def test_flags_and_contracts_in_comments(self):
        contract = Con("Comment", "Copies a word.\n kc: requires disjoint(to, from)\nkc: modifies to")
        files = self.holds([
            function("M.copy", [("to", buf(U32)), ("from", buf(U32))], UNIT_TYPE, write(var(1), 0, read(var(0))),
                     [contract]),
            constant("M.table", buf(U32), create(number(5), 2, "Eternal"), [Con("Comment", "kc: immutable")]),
            external("M.peek", arrow(buf(U32), U32), ["p"], [Con("Comment", "kc: modifies none")]),
            function("M.look", [("p", buf(U32))], U32, call("M.peek", var(0))),
            constant("M.limit", U32, number(3), ["Macro"]),
            external("M.fast", BOOL, flags=["IfDef"]),
            function("M.speed", [], U32, Con("EIfThenElse", top("M.fast"), number(2), number(1))),
            function("M.unused", [], U32, top("Spec.nowhere"), ["Private"]),
            function("M.__proj__Mk__item__x", [], U32, number(0), ["Substitute"]),
            function("M.wiped", [], U32, top("Spec.nowhere"), ["WipeBody"]),
            function("M.noted", [], U32, Con("EComment", "first */", number(4), "last"),
                     [Con("Prologue", "#define RAW 1")]),
        ], "M_look(M_table) == 5", "M_LIMIT == 3", "M_speed() == 1", "M_noted() == 4",
            prelude="uint32_t M_peek(const uint32_t *p) { return *p; }")
        self.assertRegex(files["M.h"], r"(?s)Copies a word\..*RESTRICT\w* to,\s+const uint32_t \*\w*RESTRICT")
        self.assertRegex(files["M.c"], r"(?s)#define RAW 1.*first.*last")
        self.assertNotRegex(files["M.h"] + files["M.c"], "kc:|M_unused|__proj__")

    def test_stray_bytes_in_a_comment_survive_printing(self):
        self.holds([constant("M.k", U32, number(1), [Con("Comment", "a\x01b\rc\n  d\x00e")])], "M_k == 1")

    def test_a_match_with_no_arms_evaluates_its_subject(self):
        self.holds([external("M.leave", arrow(U32, U32)), function("M.f", [], U32, match(call("M.leave", number(0))))],
                   "M_f() == 1", prelude="#include <stdlib.h>\nuint32_t M_leave(uint32_t x) { exit((int)x); }")

    def test_a_name_with_no_module_matters_only_where_it_is_needed(self):
        self.holds([function("M.hd", [], U32, call("failwith", UNIT), ["Private"]), constant("M.k", U32, number(1))],
                   "M_k == 1")

    def test_chains_are_not_nesting(self):
        body = var(0)
        for _ in range(20_000):
            body = let("x", U32, op("AddW", var(0), number(1)), seq(UNIT, body))
        for encode in (to_json, to_marshal):
            self.kc("--check", self.put(encode([("M", [function("M.f", [("x", U32)], U32, body)])])))

    def test_real_files_in_every_encoding(self):
        queue = FSTAR / "queue"
        expected = self.emit(queue / "Queue.krml")
        for other in (queue / "other-encodings").iterdir():
            self.assertEqual(self.emit(other, self.put(b"", "prims.krml")), expected)
        self.run_client((queue / "client.c").read_text())
        self.emit(*(FSTAR / "crypto").glob("*.krml"))
        self.run_client((FSTAR / "crypto" / "client.c").read_text())


class Damage(Krml):
    def refuses(self, contents, message):
        self.assertRegex(self.kc("--check", self.put(contents), status=1).stderr, f"^M.krml.*error: .*{message}")

    def with_body(self, body, encode=to_json):
        return encode([("M", [function("M.f", [("x", U32)], U32, body)])])

    def test_each_damage_is_named(self):
        whole = self.with_body(var(0), to_marshal)
        self.refuses(b"", "empty")
        self.refuses(b"module M\n", "not a .krml")
        self.refuses(whole[:-1], "header promises")
        self.refuses(marshal_file(whole[20:-1]), "ends too early")
        self.refuses(b"\x84\x95\xa6\xbd" + whole[4:], "compressed")
        self.refuses(marshal_file(b"\xa0\x60\xa0\x40\x04\x01"), "contains itself")
        self.refuses(marshal_file(b"\xa0\x60\x04\x09"), "reference to nothing")
        self.refuses(marshal_file(b"\xa0\x60\x0b" + bytes(8)), "unexpected code 0x0b")
        self.refuses(to_marshal([], 26), "version 26")
        self.refuses(to_json([], 35), "version 35")
        self.refuses(self.with_body(var(0))[:-3], "not valid JSON")
        self.refuses(self.with_body(Con("EGFor", UNIT)), 'unknown expression tag "EGFor"')
        self.refuses(self.with_body(9, to_marshal), "unknown expression tag 9")
        self.refuses(self.with_body(top("M.a\nb")), "a name has a line end")
        self.refuses(self.with_body(top("x")), "unknown name `M.x`")
        self.refuses(self.with_body(var(1)), "variable 1 is not bound")
        self.refuses(self.with_body(Con("ESizeof", Con("TBound", 0))), "type variable 0 is not bound")
        self.refuses(self.with_body(number("1); exit(1")), "integer is malformed")
        self.refuses(self.with_body(number("1.0; exit(1)", "Float64")), "number is malformed")

    def test_errors_name_the_declaration(self):
        for body in (var(1), TRUE, top("M.missing"), number(2**32)):
            refusal = self.kc("--check", self.put(self.with_body(body)), status=1)
            self.assertRegex(refusal.stderr, "^M.krml: M.f: error")

    def test_limits(self):
        body = var(0)
        for _ in range(10_001):
            body = op("BNot", body)
        self.refuses(self.with_body(body), r"nests .*\[limit\]")
        # Each pair holds the one inside it twice.
        depth = 60
        doubling = b"\xa0" * depth + b"\x90\x40" + b"".join(bytes([4, level + 1]) for level in range(depth))
        self.refuses(marshal_file(doubling), r"expand .*\[limit\]")

    def test_no_changed_byte_crashes(self):
        generator = random.Random(1)
        original = (FSTAR / "queue" / "Queue.krml").read_bytes()
        for _ in range(60):
            damaged = bytearray(original)
            damaged[generator.randrange(len(damaged))] = generator.randrange(256)
            done = subprocess.run([KC, "--check", self.put(bytes(damaged))], cwd=self.folder, capture_output=True)
            self.assertIn(done.returncode, (0, 1), done.stderr)


class Bundles(Krml):
    def setUp(self):
        super().setUp()
        self.input = self.put(to_json([
            ("Spec_Model", [function("Spec.Model.f", [], U32, TRUE)]),
            ("Impl", [function("Impl.one", [], U32, number(1))]),
            ("Impl_Core",
             [function("Impl.Core.two", [("p", buf(U32))], U32, op("Add", read(var(0)), number(2)), ["NoInline"]),
              function("Impl.Core.spare", [], U32, number(0))]),
            ("Api", [function("Api.get", [("p", buf(U32))], U32, call("Impl.Core.two", var(0)))]),
            ("Empty_Api", []),
            ("FStar_Seq_Base", [function("FStar.Seq.Base.length", [], U32, TRUE)]),
            ("C_String", [function("C.String.helper", [], U32, TRUE)]),
        ]))

    def bundled(self, *bundles):
        files = self.emit(self.input, *[word for bundle in ("Spec.*", *bundles) for word in ("--bundle", bundle)])
        return {name: text for name, text in files.items() if not name.startswith("kc")}

    def test_files_and_visibility(self):
        files = self.bundled("Api+Empty.Api=Impl.\\*")
        self.assertEqual(set(files), {"Api_Empty_Api.h", "Api_Empty_Api.c", "Impl.h", "Impl.c"})
        self.assertNotRegex(files["Api_Empty_Api.h"], "two")
        self.assertNotRegex(files["Api_Empty_Api.c"], "spare")

        files = self.bundled("Impl,Impl.*[rename=Hidden]", "Api=*[rename=Lib,rename-prefix]")
        self.assertEqual(set(files) - {"Hidden.h"}, {"Lib.h", "Lib.c", "internal/Hidden.h", "Hidden.c"})
        self.run_client('#include "Lib.h"\nint main(void) { return Lib_get(&(uint32_t){1}) != 3; }\n')

    def test_wrong_bundles(self):
        def fault(*bundles, status):
            return self.kc("--check", self.input, *[f"--bundle={bundle}" for bundle in bundles], status=status).stderr

        self.assertRegex(fault("Absent=*", status=1), r"no input has the module `Absent` \[bundle\]")
        self.assertRegex(fault("*", "Api=", status=1), "already in the earlier bundle")
        for malformed in ("A..B", "A.*=B", "A[rename=../x]", "A[rename=B", "A,,B", "="):
            self.assertIn("error: --bundle: ", fault(malformed, status=2))

    def test_ill_typed_code_is_never_left_out(self):
        self.assertTrue(re.search("Spec.Model.f: error", self.kc("--check", self.input, status=1).stderr))


if __name__ == "__main__":
    main()
