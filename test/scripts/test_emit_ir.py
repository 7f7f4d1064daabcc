"""`--emit-ir` prints text that is a fixed point, and that compiles to the same C as its input. So does the same text
as other editors and systems save it."""
from harness import ROOT, Scratch, main


def programs():
    for folder in sorted([*ROOT.glob("test/fstar/*"), *ROOT.glob("samples/*")]):
        if inputs := sorted([*folder.glob("*.krml"), *folder.glob("*.ir")]):
            yield inputs
    for case in sorted(ROOT.glob("test/cases/*/*.ir")):
        text = case.read_text(encoding="utf-8-sig")
        if "//! error" not in text and "//! kc" not in text:
            yield [case]


class RoundTrip(Scratch):
    def c_of(self, *inputs):
        self.count = getattr(self, "count", 0) + 1
        self.kc("--emit-c", *inputs, "-o", self.count)
        files = {name: contents.decode() for name, contents in self.files(str(self.count)).items()}
        self.assertTrue(files)
        return files

    def test_same_c(self):
        for inputs in programs():
            with self.subTest(inputs[0].name):
                self.kc("--emit-ir", *inputs, "-o", "printed.ir")
                self.assertEqual(self.kc("--emit-ir", "printed.ir").stdout, self.read("printed.ir"))
                self.assertEqual(self.c_of("printed.ir"), self.c_of(*inputs))

    def test_text_as_people_save_it(self):
        text = (ROOT / "samples/ring/ring.ir").read_text()
        original = self.c_of(self.write("ring.ir", text))
        for name, saved in {"CRLF": text.replace("\n", "\r\n"), "CR": text.replace("\n", "\r"),
                            "byte order mark": "\ufeff" + text, "tabs": text.replace("\n  ", "\n\t"),
                            "no last newline": text.rstrip(), "trailing spaces": text.replace("\n", "  \n"),
                            "accents": "// Zoë 😀\n" + text}.items():
            with self.subTest(name):
                self.assertEqual(self.c_of(self.write("ring.ir", saved)), original)
        for encoding in ("utf-16", "utf-32", "cp1252"):
            refusal = self.kc("--check", self.write("ring.ir", ("// Zoë\n" + text).encode(encoding)), status=1)
            self.assertRegex(refusal.stderr, "^ring.ir:1:.* as UTF-8")


if __name__ == "__main__":
    main()
