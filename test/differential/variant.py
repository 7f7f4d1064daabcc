"""Builds a copy of kc_differential in which some of kc's units are compiled differently."""
import json
import shlex
import subprocess
from pathlib import Path


def units(folder):
    """For each unit of a finished Ninja build, its text and its command without the files."""
    for entry in json.loads((folder / "compile_commands.json").read_text()):
        unit = Path(entry["file"])
        words = shlex.split(entry["command"])
        # A unity build includes the sources from a file of its own.
        yield unit.read_text() if folder in unit.parents else f'#include "{unit}"\n', words[:words.index("-o")]


def build(changed, flags, folder, work, pool, targets=("kc_differential",)):
    """Compiles each (text, command), and links them ahead of the build's libraries, as each work/TARGET."""
    commands = []
    for text, command in changed:
        copy = work / f"unit{len(commands)}.cpp"
        copy.write_text(text)
        commands.append([*command, *flags, "-w", "-c", copy, "-o", copy.with_suffix(".o")])
    list(pool.map(lambda command: subprocess.run(command, cwd=folder, check=True), commands))
    for target in targets:
        steps = subprocess.check_output(["ninja", "-C", folder, "-t", "commands", target], text=True)
        link = next(shlex.split(step.split("&&")[1]) for step in reversed(steps.splitlines()) if step.startswith(":"))
        link[link.index("-o") + 1] = work / target
        subprocess.run([link[0], *flags, *(command[-1] for command in commands), *link[1:]], cwd=folder, check=True)
