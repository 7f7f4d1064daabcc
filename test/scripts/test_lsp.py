"""Drives `kc --lsp` over the real protocol."""
import random
import shutil
import tempfile
import unittest
from pathlib import Path

from harness import KC, ROOT, main
from lsp_client import Client
from lsp_sources import LIB, MAIN


def at(text, marked):
    """The position of the `|` in `marked`, which without it is a piece of the text."""
    before = text[:text.index(marked.replace("|", "")) + marked.index("|")]
    return {"line": before.count("\n"), "character": len(before.rpartition("\n")[2].encode("utf-16-le")) // 2}


def kinds(diagnostics):
    return [(each["range"]["start"]["line"], each["code"]) for each in diagnostics]


class Session(unittest.TestCase):
    def setUp(self):
        self.root = Path(tempfile.mkdtemp(prefix="kc lsp é "))
        self.addCleanup(shutil.rmtree, self.root)
        self.lib = self.write("lib/Lib.ir", LIB)
        self.main = self.write("Main.ir", MAIN)
        self.client = Client(KC)
        self.addCleanup(self.client.process.kill)
        self.capabilities = self.client.initialize(self.root, capabilities={"window": {"workDoneProgress": True}})

    def tearDown(self):
        self.assertEqual(self.client.close(), 0)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path.as_uri()

    def hover(self, uri, text, marked):
        return self.client.ask("hover", uri, at(text, marked))["contents"]["value"]

    def labels(self, text, marked):
        return [item["label"] for item in self.client.ask("completion", self.main, at(text, marked))]

    def progress(self, kind):
        return self.client.wait(lambda message: message.get("method") == "$/progress"
                                and message["params"]["value"]["kind"] == kind)["params"]

    def test_diagnostics_follow_unsaved_text_across_modules(self):
        self.assertEqual(self.client.open(self.main, MAIN.replace("heap == other", "true")), [])
        self.assertEqual(self.client.open(self.lib, LIB), [])
        self.client.change(self.lib, {"text": LIB.replace("n: u32)", "n: u32, more: u32)")})
        [error] = self.client.diagnostics(self.main)
        self.assertEqual(error["range"]["start"], at(MAIN, "|Lib.copy"))
        self.assertEqual(error["relatedInformation"][0]["location"]["uri"], self.lib)
        self.client.notify("textDocument/didClose", {"textDocument": {"uri": self.lib}})
        self.assertEqual(self.client.diagnostics(self.main), [])

    def test_edits_count_utf16_and_any_line_end(self):
        text = MAIN.replace("heap == other", "true").replace("\n", "\r\n")
        self.client.open(self.main, text)
        span = {"start": at(text, "Lib.|copy"), "end": at(text, "Lib.copy|")}
        [error] = self.client.change(self.main, {"range": span, "text": "cop"})
        self.assertEqual((error["code"], error["range"]["start"]), ("name", at(text, "|Lib.copy")))
        span["end"] = at(text, "Lib.cop|")
        self.assertEqual(self.client.change(self.main, {"range": span, "text": "copy"}), [])

    def test_the_nearest_module_of_a_name_counts(self):
        self.write("other/Lib.ir", "module Lib\nfn copy(): u32 = 1\n")
        user = self.write("other/User.ir", "")
        self.assertEqual(self.client.open(user, "module User\nfn f(): u32 = Lib.copy()\n"), [])

    def test_a_module_goes_on_beside_it_but_not_in_a_copy(self):
        self.write("lib/Lib (old).ir", LIB.replace("n: u32)", "n: u32, more: u32)"))
        self.write("lib/more.ir", "module Lib\nfn more(): u32 = hidden()\n")
        self.assertEqual(self.client.open(self.lib, LIB + "fn most(): u32 = more()\n"), [])
        self.assertEqual(self.client.open(self.main, MAIN.replace("heap == other", "true")), [])

    def test_text_that_is_no_file_and_nests_deeply(self):
        text = "module Deep\nfn f(x: u32): u32 = " + "(" * 9000 + "x" + ")" * 9000
        self.assertEqual(self.client.open("untitled:1", text), [])
        self.assertIn("x: u32", self.hover("untitled:1", text, "|x)"))
        self.assertEqual(kinds(self.client.change("untitled:1", {"text": text.replace("(((", "((((")})), [(1, "limit")])

    def test_contracts_find_their_krml(self):
        shutil.copy(ROOT / "test/fstar/kernels/Kernels.krml", self.root)
        text = "module Kernels\ncontract xor_bytes(out, a, b, n)\n  requires valid(out, n)\n"
        uri = self.write("contracts/kernels.ir", text)
        self.assertEqual(self.client.open(uri, text), [])
        self.assertIn("void Kernels_xor_bytes(", self.hover(uri, text, "|xor_bytes"))
        self.assertIn("const uint8_t *const b", self.hover(uri, text, ", |b,"))

    def test_a_syntax_error_leaves_the_rest_working(self):
        text = LIB + "fn broken(p: buf<u8>): unit = copy(p, \nfn wrong(): u32 = true\n"
        self.assertEqual(kinds(self.client.open(self.lib, text)), [(10, "syntax"), (11, "type")])
        self.assertIn("const uint8_t *restrict src", self.hover(self.lib, text, "= |copy(p"))
        self.assertIn("p: buf<u8>", self.hover(self.lib, text, "copy(|p"))

    def test_a_broken_body_is_read_from_its_tokens_and_its_last_whole_version(self):
        self.client.open(self.main, MAIN)
        text = MAIN.replace("free(heap);", "free(heap, ;")
        self.assertEqual(kinds(self.client.change(self.main, {"text": text})), [(9, "syntax")])
        self.assertRegex(self.hover(self.main, text, "else |first"), r"(?s)first: u8.*`run` has an error")
        place = self.client.ask("definition", self.main, at(text, "else |first"))
        self.assertEqual(place["range"]["start"], at(text, "|first"))

    def test_a_lost_declaration_is_not_missed_at_each_use(self):
        text = ("module M\nfn g(x u32): u32 = x\ntype t = | A | B(x: \n"
                "fn f(): u32 = g(1)\nfn h(): t = B(1)\nfn k(): u32 = absent\n")
        self.assertEqual(kinds(self.client.open(self.main, text)), [(1, "syntax"), (2, "syntax"), (5, "name")])

    def test_hover_on_a_table_and_in_a_contract(self):
        text = LIB + "let table: ibuf<u8> = icreateL[1, 2, 3]\nfn last(): u8 = table[2]\n"
        self.client.open(self.lib, text)
        self.assertRegex(self.hover(self.lib, text, "|table[2]"), r"(?s)3 elements.*static.*const uint8_t Lib_table")
        self.assertRegex(self.hover(self.lib, text, "valid(|dst"), r"(?s)n elements.*the caller's")

    def test_hover_on_a_function(self):
        self.client.open(self.main, MAIN)
        text = self.hover(self.main, MAIN, "Lib.c|opy")
        self.assertIn("fn copy(dst: buf<u8>, src: buf<u8>, n: u32): unit", text)
        self.assertIn(r"Copies `n` bytes. See \<b\>\[this\](http://x)", text)
        self.assertIn("void Lib_copy(uint8_t *restrict dst, const uint8_t *restrict src, uint32_t n)", text)
        self.assertIn("**not const:** it is written here (line 8 of Lib.ir)", text)
        self.assertIsNone(self.client.ask("hover", self.main, {"line": 1, "character": 0}))

    def test_hover_gives_the_lifetime_at_each_reference(self):
        self.client.open(self.main, MAIN)
        self.assertRegex(self.hover(self.main, MAIN, ", |stack"), r"(?s)4 elements.*end of its scope at line 8")
        for marked in ("let |heap", "|heap[0]", "free(|heap"):
            self.assertRegex(self.hover(self.main, MAIN, marked), r"(?s)16 elements.*lives until freed")
        self.assertIn("freed at line 10", self.hover(self.main, MAIN, "if |heap"))
        self.assertIn("**Count:** unknown", self.hover(self.main, MAIN, "== |other"))

    def test_definition_and_references(self):
        self.client.open(self.lib, LIB)
        found = self.client.ask("references", self.lib, at(LIB, "fn |copy"), context={"includeDeclaration": True})
        self.assertEqual([(each["uri"], each["range"]["start"]) for each in found],
                         [(self.lib, at(LIB, "fn |copy")), (self.main, at(MAIN, "Lib.|copy"))])
        self.client.open(self.main, MAIN)
        for use, uri, definition in [("view.d|ata", self.lib, at(LIB, "|data")),
                                     ("Lib.|span", self.lib, at(LIB, "|span")),
                                     ("L|ib.span", self.lib, at(LIB, "|Lib")),
                                     ("else first|", self.main, at(MAIN, "|first"))]:
            place = self.client.ask("definition", self.main, at(MAIN, use))
            self.assertEqual((place["uri"], place["range"]["start"]), (uri, definition))
        uses = self.client.ask("references", self.main, at(MAIN, "|heap"), context={"includeDeclaration": False})
        self.assertEqual([each["range"]["start"]["line"] for each in uses], [6, 8, 9, 11])

    def test_symbols_tokens_and_hints(self):
        self.client.open(self.lib, LIB)
        symbols = self.client.ask("documentSymbol", self.lib)
        self.assertEqual([each["name"] for each in symbols], ["Lib", "span", "copy", "hidden"])
        self.assertEqual([each["name"] for each in symbols[1]["children"]], ["data", "len"])

        everything = {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}}
        hints = self.client.ask("inlayHint", self.lib, range=everything)
        self.assertEqual([(each["position"], each["label"]) for each in hints],
                         [(at(LIB, "|dst"), "restrict"), (at(LIB, "|src"), "const restrict")])

        self.client.open(self.main, MAIN)
        data = self.client.ask("semanticTokens/full", self.main)["data"]
        legend = self.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"]
        line, column, seen = 0, 0, []
        for down, across, length, kind, _ in zip(*[iter(data)] * 5):
            line, column = line + down, across + (0 if down else column)
            if line == 6:
                units = MAIN.split("\n")[line].encode("utf-16-le")[2 * column:2 * (column + length)]
                seen.append((units.decode("utf-16-le"), legend[kind]))
        self.assertEqual(seen, [("/* é😀 */", "comment"), ("Lib", "namespace"), ("copy", "function"),
                                ("heap", "variable"), ("stack", "variable"), ("4", "number")])

    def test_completion_in_unfinished_text(self):
        self.client.open(self.main, MAIN)
        for typed, wanted, unwanted in [("Lib.", {"copy", "span"}, {"hidden", "heap"}),
                                        ("view.", {"data", "len"}, {"copy"}),
                                        ("1 + he", {"heap", "view", "run", "Lib", "blit", "if"}, {"stack", "other"}),
                                        ("// he", set(), {"heap"})]:
            text = MAIN.replace("  free(heap)", f"  {typed}\n  let free(heap)")
            self.client.change(self.main, {"text": text})
            labels = set(self.labels(text, f"  {typed}|\n"))
            self.assertEqual((wanted - labels, unwanted & labels), (set(), set()), typed)

    def test_saving_proves_and_editing_withdraws_the_verdicts(self):
        text = "module Sum\nfn add(a: u32, b: u32): u32 =\n  a\n  + b\n"
        uri = self.write("Sum.ir", text)
        self.assertEqual(self.client.open(uri, text), [])
        self.client.notify("textDocument/didSave", {"textDocument": {"uri": uri}})
        self.assertEqual(kinds(self.client.diagnostics(uri)), [(3, "overflow")])
        self.progress("end")
        self.assertEqual(self.client.change(uri, {"text": text + "\n"}), [])

    def test_a_proof_can_be_cancelled_and_does_not_block(self):
        hard = ("(a: u64, b: u64, c: u64): unit\n  requires a > 0 && b > 0 && c > 0\n"
                "= assert a * a * a + b * b * b != c * c * c\n")
        text = "module Hard\n" + "".join(f"fn f{i}{hard}" for i in range(300))
        uri = self.write("Hard.ir", text)
        self.client.open(uri, text)
        self.client.notify("textDocument/didSave", {"textDocument": {"uri": uri}})
        token = self.progress("begin")["token"]
        self.assertIn("a: u64", self.hover(uri, text, "assert |a"))
        self.client.notify("window/workDoneProgress/cancel", {"token": token})
        self.assertEqual(self.progress("end")["value"]["message"], "cancelled")

    def test_bad_messages_get_errors(self):
        def code():
            return self.client.wait(lambda message: "error" in message)["error"]["code"]
        for body, expected in [(b"{", -32700), (b"", -32700), (b"[" * 200_000 + b"]" * 200_000, -32600),
                               (b'{"id":' + b"[" * 200_000 + b"]" * 200_000 + b',"a":1,"b":2}', -32600),
                               (b'{"id":1,"method":"\xff"}', -32700), (b"[]", -32600), (b'{"id":"x"}', -32600)]:
            self.client.send(body)
            self.assertEqual(code(), expected, body[:20])
        for frame in (b"Content-Length: -1\r\n\r\n{}", b"Content-Length: 99999999999\r\n\r\n", b"hello\r\n\r\n"):
            self.client.write(frame)
            self.assertEqual(code(), -32700, frame)
        self.client.notify("textDocument/didChange", {"textDocument": 1})
        self.assertEqual(self.client.response("no/such")["error"]["code"], -32601)
        for params in (None, 1, ["x"], {"textDocument": {"uri": "file:///none.ir"}},
                       {"textDocument": {"uri": self.main}, "position": {"line": -1, "character": "x"}}):
            self.assertEqual(self.client.response("textDocument/hover", params)["error"]["code"], -32602)
        self.assertIsNone(self.client.ask("hover", self.main, {"line": 2**40, "character": 2**31}))

    def test_every_question_is_answered_in_damaged_text(self):
        rng = random.Random(1)
        source = MAIN + LIB
        self.client.open(self.main, "")
        for _ in range(40):
            start = rng.randrange(len(source))
            text = source[:start] + rng.choice(["", ".", "`", "(", "/*", "end "]) + source[start + rng.randrange(30):]
            self.client.change(self.main, {"text": text})
            position = {"line": text.count("\n", 0, start), "character": rng.randrange(40)}
            for method in ("hover", "definition", "references", "completion", "documentSymbol", "inlayHint"):
                self.client.ask(method, self.main, position, range={"start": position, "end": at(text, "|")})
            self.assertEqual(len(self.client.ask("semanticTokens/full", self.main)["data"]) % 5, 0)


class Lifecycle(unittest.TestCase):
    def test_nothing_is_served_before_initialize_and_an_abrupt_end_fails(self):
        client = Client(KC)
        self.assertEqual(client.response("shutdown")["error"]["code"], -32002)
        client.write(b"Content-Length: 50\r\n\r\n{")
        client.input.close()
        self.assertEqual(client.process.wait(), 1)


if __name__ == "__main__":
    main()
