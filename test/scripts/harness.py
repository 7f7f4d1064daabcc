"""What the scripts that drive kc as a user share: a scratch folder for each test, and commands run in it."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "test"))
from run_cases import BUILDS, WARNINGS  # noqa: E402, F401

KC = Path(sys.argv[1]).absolute()
KC_KRML = KC.with_name("kc-krml")
XOR = ROOT / "samples/xor"
QUEUE = ROOT / "test/fstar/queue"


class Scratch(unittest.TestCase):
    maxDiff = 4000

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return name

    def read(self, name):
        return (self.folder / name).read_text()

    def files(self, name):
        """Each file under the folder, hidden ones too, with its contents."""
        top = self.folder / name
        return {str(path.relative_to(top)): path.read_bytes() for path in sorted(top.rglob("*")) if path.is_file()}

    def sources(self, name="out"):
        return sorted((self.folder / name).glob("*.c"))

    def call(self, *words, status=0, env=None, **options):
        """Runs a command in the scratch folder, and checks its exit status."""
        # An outer make must not pass its variables and jobs to one that a test runs.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("MAKE", "KRML_"))}
        options = {"stdout": subprocess.PIPE, **options}
        done = subprocess.run([str(word) for word in words], cwd=self.folder, stderr=subprocess.PIPE, text=True,
                              errors="replace", timeout=600, env=inherited | (env or {}), **options)
        self.assertEqual(done.returncode, status, f"{done.args}\n{(done.stdout or '')[-2000:]}{done.stderr[:4000]}")
        return done

    def kc(self, *words, **options):
        return self.call(KC, *words, **options)

    def kc_krml(self, *words, **options):
        return self.call(KC_KRML, *words, **options)


def main():
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
