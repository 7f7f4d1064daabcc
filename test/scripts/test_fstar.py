#!/usr/bin/env python3
"""Real F* extractions: their clients pass, and every encoding of one gives the same C."""

from harness import BUILDS, QUEUE, ROOT, WARNINGS, Scratch, main

EXTRACTIONS = ROOT / "test/fstar"


def inputs(folder):
    return sorted([*folder.glob("*.krml"), *folder.glob("*.ir")])


class Extractions(Scratch):
    def test_clients(self):
        for client in sorted(EXTRACTIONS.glob("*/client.c")):
            out = client.parent.name
            self.assertEqual(self.kc("--emit-c", *inputs(client.parent), "-o", out).stderr, "")
            for build in BUILDS:
                with self.subTest(client=out, build=build):
                    self.call(*build, "-std=c11", *WARNINGS, "-I", out, "-fsyntax-only", *self.sources(out))
                    self.call(*build, "-Wall", "-Werror", "-I", out, *self.sources(out), client, "-o", "client")
                    self.call("./client")

    def test_other_encodings(self):
        self.kc("--emit-c", QUEUE / "Queue.krml")
        for other in sorted(QUEUE.glob("other-encodings/*.krml")):
            self.kc("--emit-c", other, "-o", other.name)
            self.assertEqual(self.files(other.name), self.files("out"), other.name)

    def test_printed_ir_gives_the_same_c(self):
        for folder in sorted([*EXTRACTIONS.iterdir(), *ROOT.glob("samples/*/")]):
            if not inputs(folder):
                continue
            with self.subTest(folder=folder.name):
                printed = self.kc("--emit-ir", *inputs(folder)).stdout
                self.kc("--emit-c", *inputs(folder), "-o", f"{folder.name}/first")
                self.kc("--emit-c", self.write("printed.ir", printed), "-o", f"{folder.name}/second")
                self.assertEqual(self.files(f"{folder.name}/second"), self.files(f"{folder.name}/first"))
                self.assertEqual(self.kc("--emit-ir", "printed.ir").stdout, printed)

    def test_the_order_of_the_inputs_does_not_matter(self):
        crypto = inputs(EXTRACTIONS / "crypto")
        self.kc("--emit-c", *crypto, "-o", "forward")
        self.kc("--emit-c", *reversed(crypto), self.write("prims.krml", ""), "-o", "backward")
        self.assertEqual(self.files("backward"), self.files("forward"))

    def test_a_damaged_file_is_an_error(self):
        self.write("Cut.krml", (QUEUE / "Queue.krml").read_bytes()[:500])
        self.assertRegex(self.kc("--emit-c", "Cut.krml", status=1).stderr, r"Cut\.krml.*\[input\]")
        self.assertEqual(self.files("out"), {})


if __name__ == "__main__":
    main()
