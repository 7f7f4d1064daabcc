"""The examples in README.md and docs/ are true. Each page is read in order, in a scratch folder of its own.

- An `ir` block that is a whole module is a case for run_cases.py, and is saved under its module's name in lower case.
  One that needs other inputs, a fragment or one with a `contract`, must parse.
- A `c` block that starts with `// name.c` is saved as that file. Any other that comes next after a whole module shows
  kc's output for it.
- Each `$ ` line of a `console` block is run, and shows its output.
Shown text must appear in that order, whatever its spacing; `...` skips any amount.
"""
import os
import re
import shutil
import subprocess

from harness import KC, ROOT, Scratch, main
from run_cases import directives, verdict

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)


def squeezed(text):
    return re.sub(r"\s+", "", text)


class Examples(Scratch):
    def assert_shows(self, shown, output):
        rest = squeezed(output)
        for piece in shown.split("..."):
            self.assertTrue(squeezed(piece) in rest, f"missing:\n{piece}\nin:\n{output[:3000]}")
            rest = rest.partition(squeezed(piece))[2] if piece.strip() else rest

    def check_program(self, text):
        """Gives the file's name, if it is a whole module."""
        module = re.search(r"^module ([\w.]+)", text, re.M)
        name = self.write(f"{module[1].lower()}.ir", text) if module else self.write("part.ir", "module Part\n" + text)
        if not module or re.search(r"^contract ", text, re.M):
            self.kc("--emit-ir", name)
            return None
        self.assertIsNone(verdict(KC, self.folder / name))
        return name

    def check_c(self, text, program):
        if name := re.match(r"// (\S+\.c)\n", text):
            self.write(name[1], text)
        elif program:
            shutil.rmtree(self.folder / "shown", ignore_errors=True)
            self.kc("--emit-c", *" ".join(directives(self.read(program), "kc")).split(), program, "-o", "shown")
            files = sorted(self.files("shown").items(), key=lambda file: file[0].endswith(".c"))
            self.assert_shows(text, b"".join(contents for _, contents in files).decode())

    def check_session(self, text):
        env = os.environ | {"PATH": f"{KC.parent}{os.pathsep}{os.environ['PATH']}"}
        for command, shown in COMMAND.findall(text):
            done = subprocess.run(command, shell=True, cwd=self.folder, env=env, text=True,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            self.assert_shows(shown, done.stdout)
            self.assertEqual(done.returncode != 0, "error" in shown, done.stdout)

    def check_page(self, page):
        self.setUp()
        for name, target in {"samples": ROOT / "samples", "test": ROOT / "test", "build": KC.parent}.items():
            (self.folder / name).symlink_to(target)
        program = None
        for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
            before, program = program, None
            with self.subTest(page=page.name, block=text[:60]):
                if language == "ir":
                    program = self.check_program(text)
                elif language == "c":
                    self.check_c(text, before)
                elif language == "console":
                    self.check_session(text)

    def pages(self):
        pages = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
        self.assertIn(ROOT / "docs/tutorial.md", pages)
        return pages

    def test_examples(self):
        for page in self.pages():
            self.check_page(page)

    def test_links_lead_somewhere(self):
        for page in self.pages():
            prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
            for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8").lower(), re.M)
                        self.assertIn(anchor, [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings])


if __name__ == "__main__":
    main()
