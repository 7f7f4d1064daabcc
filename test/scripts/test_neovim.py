"""Neovim, set up as docs/editor.md says, works with `kc --lsp`."""
import os
import re
import shutil
import subprocess
import unittest

from harness import KC, ROOT, Scratch, main
from lsp_sources import LIB, MAIN


@unittest.skipUnless(shutil.which("nvim"), "needs nvim")
class Neovim(Scratch):
    def test_a_session(self):
        version = re.search(r"v(\d+)\.(\d+)", self.call("nvim", "--version").stdout)
        recent, older = re.findall(r"```lua\n(.*?)```", (ROOT / "docs/editor.md").read_text(encoding="utf-8"), re.S)
        self.write("init.lua", recent if tuple(map(int, version.groups())) >= (0, 11) else older)
        self.write("Lib.ir", LIB)
        self.write("Main.ir", MAIN)
        env = {f"XDG_{kind}_HOME": str(self.folder / ".home") for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
        env["PATH"] = f"{KC.parent}{os.pathsep}{os.environ['PATH']}"
        shutil.copy(ROOT / "test/scripts/neovim_session.lua", self.folder)
        self.call("nvim", "--headless", "-n", "-u", "init.lua", "-c", "luafile neovim_session.lua", env=env,
                  stdin=subprocess.DEVNULL)


if __name__ == "__main__":
    main()
