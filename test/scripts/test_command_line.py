#!/usr/bin/env python3
"""kc's options, exit statuses and messages."""

import json
import os
import pty
import re
import subprocess

from harness import KC, QUEUE, ROOT, XOR, Scratch, main

SOURCE = XOR / "xor.ir"
WARNS = "module W\nfn f(): u8 = let b = create(0u8, 2) in b[2]\n"
FAILS = "module E\nfn f(): u8 = missing\nfn g(): u8 = true\n"


class CommandLine(Scratch):
    def test_help_and_version(self):
        self.assertIn("Examples:", self.kc("--help").stdout)
        self.assertEqual(self.kc("--emit-c", "-h").stdout, self.kc("--help").stdout)
        self.assertRegex(self.kc("--version").stdout, r"^kc \d+\.\d+\.\d+\n$")
        self.assertRegex(self.kc_krml("-version").stdout, r"^kc-krml \d")

    def test_every_option_is_in_the_manual(self):
        def options(help_text):
            return re.findall(r"^  (-[\w+-]+)", help_text, re.M)

        own = options(self.kc("--help").stdout)
        karamels = [name for name in options(self.kc_krml("-help").stdout) if name not in own]
        for page, names in [("command-line.md", own), ("kc.1", own), ("switching.md", karamels)]:
            words = re.findall(r"(?<![\w-])-[\w+-]+", re.sub(r"\\(f.)?", "", (ROOT / "docs" / page).read_text()))
            self.assertEqual([name for name in names if name not in words], [], page)

    def test_wrong_command_lines(self):
        for words, message in [
            ([], "no .ir or .krml file"),
            ([SOURCE], "say what to do"),
            (["--emitc", SOURCE], "did you mean `--emit-c`"),
            (["--emit-c", "-bundle", "A", SOURCE], "did you mean `--bundle`"),
            (["--emit-c", "-fmicrosoft", SOURCE], "run kc-krml"),
            (["--emit-c", SOURCE, "-o"], "-o needs a value"),
            (["--emit-c", SOURCE, "-o", ""], "empty"),
            (["--emit-c=yes", SOURCE], "takes no value"),
            (["--emit-c", "--emit-ir", SOURCE], "already said what to do"),
            (["--emit-c", "--dialect=pascal", SOURCE], "not one of c, checked-c"),
            (["--emit-c", "--bundle", "A=B=C", SOURCE], "--bundle: "),
            (["--emit-c", "--add-include", "x.h", SOURCE], "not a header"),
            (["--verify", "--unroll", "many", SOURCE], "not a number"),
            (["--check", "--unroll", "3", SOURCE], "needs --verify"),
            (["--check", "--time-limit", "3", SOURCE], "need --verify"),
            (["--verify", "--resource-limit", "4001", SOURCE], "1 to 4000"),
            (["--check", "--format=json", SOURCE], "needs --explain"),
            (["--check", "--depfile", "d", SOURCE], "need --emit-c"),
            (["--lsp", SOURCE], "takes no files"),
            (["--emit-c", "Queue.fst"], "fstar.exe --codegen krml"),
            (["--emit-c", "@missing.rsp"], "cannot read missing.rsp"),
        ]:
            with self.subTest(words=words):
                self.assertIn(message, self.kc(*words, status=2).stderr)
                self.assertEqual(self.files("."), {})

    def test_errors_in_the_input_write_nothing(self):
        self.assertIn("cannot read none.ir", self.kc("--emit-c", SOURCE, "none.ir", status=1).stderr)
        errors = self.kc("--emit-c", SOURCE, self.write("e.ir", FAILS), "--depfile=d", status=1).stderr
        self.assertEqual(re.findall(r"^e\.ir:(\d+):\d+: error: .*\[(\w+)\]$", errors, re.M),
                         [("2", "name"), ("3", "type")])
        self.assertEqual(os.listdir(self.folder), ["e.ir"])
        self.assertIn("1 more not shown", self.kc("--check", "e.ir", "--max-errors=1", status=1).stderr)

    def test_check_writes_nothing(self):
        done = self.kc("--check", SOURCE)
        self.assertEqual((done.stdout, done.stderr, os.listdir(self.folder)), ("", "", []))

    def test_werror(self):
        self.write("w.ir", WARNS)
        self.assertRegex(self.kc("--emit-c", "w.ir", "--werror", status=1).stderr, r"error: .*\[bounds\]")
        self.assertEqual(self.files("out"), {})
        self.assertRegex(self.kc("--emit-c", "w.ir").stderr, r"warning: .*\[bounds\]")
        self.assertIn("W.c", self.files("out"))

    def test_each_inference_can_be_turned_off(self):
        def prototype(*options):
            self.kc("--emit-c", SOURCE, *options)
            parameters = re.search(r"Xor_apply\((.*?)\);", self.read("out/Xor.h"), re.S)[1]
            return "const" in parameters, "RESTRICT" in parameters

        self.assertEqual(prototype(), (True, True))
        self.assertEqual(prototype("--no-const"), (False, True))
        self.assertEqual(prototype("--no-restrict"), (True, False))

    def test_verify_goes_on_past_a_broken_modifies_clause(self):
        self.write("v.ir", "module V\nfn bad(p: ref<u8>): unit modifies none = *p <- 1\nfn good(): u8 = 1\n")
        done = self.kc("--verify", "--emit-c", "v.ir", status=1)
        self.assertIn("Verified: V.good", done.stdout)
        self.assertNotIn("Verified: V.bad", done.stdout)
        self.assertEqual(self.files("out"), {})

    def test_sarif_is_all_of_standard_output(self):
        done = self.kc("--verify", "--format=sarif", SOURCE)
        self.assertEqual(json.loads(done.stdout)["runs"][0]["results"], [])
        done = self.kc("--check", "--format", "sarif", "--werror", self.write("w.ir", WARNS), status=1)
        self.assertEqual([result["level"] for result in json.loads(done.stdout)["runs"][0]["results"]], ["error"])

    def test_colour_is_for_terminals(self):
        def on_terminal(**env):
            reader, terminal = pty.openpty()
            subprocess.run([KC, "--check", self.folder / "e.ir"], stderr=terminal, env={"TERM": "xterm", **env})
            text = os.read(reader, 4096).decode()
            os.close(reader)
            os.close(terminal)
            return text

        self.write("e.ir", FAILS)
        self.assertIn("\x1b[", on_terminal())
        self.assertNotIn("\x1b[", on_terminal(NO_COLOR="1"))
        self.assertNotIn("\x1b[", self.kc("--check", "e.ir", status=1).stderr)
        self.assertIn("\x1b[", self.kc("--check", "e.ir", "--color=always", status=1).stderr)

    def test_time_trace(self):
        self.assertRegex(self.kc("--emit-c", SOURCE, "--time-trace").stderr, r"ms  total\n(.*\n)*.* ms    emit C\n")
        self.kc("--check", SOURCE, "--time-trace=trace.json")
        self.assertIn("read", [event["name"] for event in json.loads(self.read("trace.json"))["traceEvents"]])

    def test_ways_to_name_the_input(self):
        self.kc("--emit-c", SOURCE, "-o", "plain")
        text = SOURCE.read_text()
        self.write("-odd name.ir", text)
        self.write("inner.rsp", "./-odd name.ir\r\n\r\n")
        self.write("outer.rsp", "\ufeff--emit-c\r\n@inner.rsp\r\n-o\r\nlisted")
        self.kc("@outer.rsp")
        self.kc("--emit-c", "-o", "dashed", "--", "-odd name.ir")
        self.kc("--emit-c", "-o", "twice", SOURCE, SOURCE)
        self.kc("--emit-c", "-o", "piped", "-", input=text)
        for folder in ["listed", "dashed", "twice", "piped"]:
            self.assertEqual(self.files(folder), self.files("plain"), folder)
        self.assertIn("includes itself", self.kc("@" + self.write("loop.rsp", "@loop.rsp\n"), status=2).stderr)

    def test_text_as_editors_save_it(self):
        self.kc("--emit-c", SOURCE, "-o", "plain")
        text = SOURCE.read_text()
        for name, variant in {
            "crlf": text.replace("\n", "\r\n"),
            "mark": "\ufeff" + text,
            "tabs": text.replace("\n  ", "\n\t"),
            "unended": text.rstrip(),
            "padded": "\n\n" + text.replace("\n", " \n") + "\n\n",
        }.items():
            self.kc("--emit-c", self.write(f"{name}.ir", variant), "-o", name)
            self.assertEqual(self.files(name), self.files("plain"), name)
        self.assertIn("UTF-", self.kc("--check", self.write("wide.ir", text.encode("utf-16")), status=1).stderr)

    def test_printed_results_can_go_to_a_file(self):
        printed = self.kc("--emit-ir", QUEUE / "Queue.krml").stdout
        self.assertEqual(self.kc("--emit-ir", QUEUE / "Queue.krml", "-o", "queue.ir").stdout, "")
        self.assertEqual(self.read("queue.ir"), printed)
        with open("/dev/full", "w") as full:
            self.assertIn("standard output", self.kc("--emit-ir", SOURCE, stdout=full, status=1).stderr)


if __name__ == "__main__":
    main()
