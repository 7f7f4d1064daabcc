"""--explain, --suggest-contracts, and diagnostics as text and as SARIF."""
import json
import re

from harness import ROOT, Scratch, main

CHAIN = """module Chain
@noinline private fn poke(p: buf<u8>): unit = p[0] <- 1
@noinline private fn far(p: buf<u8>): unit = poke(p)
@noinline private fn farther(p: buf<u8>): unit = far(p)
fn top(out: buf<u8>, key: buf<u8>): u8 =
  farther(out);
  poke(out);
  key[3]
"""

EXTRACTED = """@extracted module Awkward
type box = { `end`: buf<u8>, `Size`: u32 }
let table: buf<u8> = createL[1, 2]
let counts: buf<u8> = createL[1, 2]
let shared: buf<u8> = createL[1, 2]
let mutable current: buf<u8> = shared
val outside(): unit
fn `fn`(`end`: buf<u8>, _: unit, `end`: buf<u8>, `A b`: u32, valid: ref<box>): unit =
  for i in 0 .. `A b` do `end`[i] <- table[0] done;
  valid->`end`[valid->`Size`] <- 0
fn count(): unit = counts[0] <- 1; current[0] <- 1
fn both(counts: buf<u8>): unit = counts[0] <- Awkward.counts[0]; Awkward.counts[1] <- 0
fn release(result: buf<u8>): unit = free(result)
fn rows(p: buf<buf<u8>>, i: u32): unit = p[i][0] <- 1; outside()
"""


class Explaining(Scratch):
    def pointers(self, name, *inputs):
        [function] = json.loads(self.kc(f"--explain={name}", "--format=json", *inputs).stdout)["functions"]
        return {pointer["name"]: pointer for pointer in function["pointers"]}

    def test_a_missing_const_shows_the_shortest_chain(self):
        pointers = self.pointers("top", self.write("c.ir", CHAIN))
        self.assertEqual([reason["place"]["line"] for reason in pointers["out"]["const"]["reasons"]], [7, 2])
        self.assertEqual([pointers[name]["const"]["holds"] for name in ("out", "key")], [False, True])
        self.assertIn("4", pointers["key"]["extent"]["reasons"][0]["text"])

    def test_the_clause_that_is_offered_settles_restrict(self):
        verdict = self.pointers("Chain_top", self.write("c.ir", CHAIN))["out"]["restrict"]
        self.assertFalse(verdict["holds"])
        self.assertIn("`key`", verdict["reasons"][0]["text"])
        contract = self.write("more.ir", f"module Chain contract top(out, key) {verdict['remedy']}")
        self.assertTrue(self.pointers("Chain.top", "c.ir", contract)["out"]["restrict"]["holds"])

    def test_totals_and_unknown_names(self):
        text = self.kc("--explain", self.write("c.ir", CHAIN)).stdout
        self.assertRegex(text.splitlines()[-1], "4 functions, 5 pointer parameters: 1 const, 0 restrict")
        self.assertIn("did you mean `top`", self.kc("--explain=tops", "c.ir", status=1).stderr)

    def test_prototypes_are_those_of_the_output(self):
        for sample in sorted(path for path in ROOT.glob("samples/*") if path.is_dir()):
            inputs = sorted(sample.glob("*.ir"))
            self.kc("--emit-c", *inputs, "-o", sample.name)
            headers = sorted((self.folder / sample.name).glob("[A-Z]*.h"))
            functions = json.loads(self.kc("--explain", "--format=json", *inputs).stdout)["functions"]
            exported = [function for function in functions if not function["c"].startswith("static")]
            self.assertTrue(exported)
            again = "".join(f'#include "{path}"\n' for path in headers) + "".join(each["c"] for each in exported)
            self.call("gcc", "-w", "-fsyntax-only", self.write("again.c", again))
            text = "".join(path.read_text() for path in headers)
            for function in exported:
                declared = re.search(rf"^\w.*\b{function['c_name']}\(([^;]*);", text, re.M)[1]
                claimed = [each["name"] for each in function["pointers"] if (each["restrict"] or {}).get("holds")]
                self.assertEqual(re.findall(r"RESTRICT\w*[ (](\w+)", declared), claimed)

    def test_suggestions_compile_and_promise_nothing(self):
        programs = [sorted(folder.glob("*.krml")) for folder in sorted(ROOT.glob("test/fstar/*"))]
        for inputs in [*filter(None, programs), [self.write("awkward.ir", EXTRACTED)]]:
            text = self.kc("--suggest-contracts", *inputs).stdout
            self.assertEqual(self.kc("--check", *inputs, self.write("suggested.ir", text)).stderr, "")
            self.assertNotRegex(re.sub("//.*", "", text), "disjoint|separate|immutable")
            accepted = re.sub(r"// (?=requires|contract|separate)", "", text)
            self.kc("--emit-c", *inputs, self.write("accepted.ir", accepted))
        self.assertEqual(re.findall(r"// contract (\w+) immutable", text), ["table"])
        self.assertIn("\n// contract outside() modifies none\n", text)
        self.assertRegex(text, r"contract release\((\w+)\)\n(  .*\n)*  frees \1")

    def test_suggestions_state_what_the_code_does(self):
        text = self.kc("--suggest-contracts", ROOT / "test/fstar/kernels/Kernels.krml").stdout
        contract = re.search(r"contract xor_bytes\(out, a, b, n1\)\n((?:  .*\n)+)", text)[1]
        self.assertIn("  requires valid(out, n1)\n", contract)
        self.assertIn("  modifies out\n", contract)
        self.assertEqual(re.findall(r"// requires disjoint(.*)", contract), ["(out, a)", "(out, b)"])

    def test_the_caret_stands_under_the_fault(self):
        source = self.write("c.ir", "module M\nfn f(): u32 =\n\t/* 漢é\x1b */ missing\n")
        _, line, caret = self.kc("--check", source, status=1).stderr.splitlines()
        self.assertEqual(line, "    /* 漢é<U+001B> */ missing")
        self.assertEqual(caret, " " * 22 + "^~~~~~~")

    def test_long_lines_and_long_lists_are_cut(self):
        source = self.write("c.ir", "module M " + "".join(f"fn f{i}(): u32 = true " for i in range(300)))
        lines = self.kc("--check", source, status=1).stderr.splitlines()
        self.assertLess(max(map(len, lines)), 200)
        self.assertRegex(lines[-1], r"\d+ more not shown")

    def test_sarif(self):
        source = self.write("a b.ir", "module M\nfn g(): u32 = 1\nfn f(): u32 = /* é */ g(1)\n")
        log = json.loads(self.kc("--check", "--format=sarif", source, status=1).stdout)
        [result] = log["runs"][0]["results"]
        self.assertEqual((log["version"], result["ruleId"], result["level"]), ("2.1.0", "type", "error"))
        self.assertEqual(result["locations"][0]["physicalLocation"], {
            "artifactLocation": {"uri": "a%20b.ir"},
            "region": {"startLine": 3, "startColumn": 23, "endLine": 3, "endColumn": 27}})
        self.assertEqual(result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 2)
        clean = self.kc("--check", "--format=sarif", self.write("c.ir", CHAIN)).stdout
        self.assertEqual(json.loads(clean)["runs"][0]["results"], [])


if __name__ == "__main__":
    main()
