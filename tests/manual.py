"""Runs the commands of a page of the manual, as written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from support import ROOT


def commands(page):
    """Each command of the page's `sh` blocks. Those that need an instrument or a network go in `text` blocks."""
    blocks = re.findall(r"(?ms)^```(?:sh|bash|shell)\n(.*?)^```", (ROOT / page).read_text("utf-8"))
    lines = "".join(blocks).replace("\\\n", " ").splitlines()
    return [line for line in lines if line.strip() and not line.startswith("#")]


def run_page(page, folder):
    """Run them in `folder`, beside a copy of `examples`, and return what each printed.

    A command must exit with 0, unless its comment says `exits with N`.
    """
    shutil.copytree(ROOT / "examples", folder / "examples", dirs_exist_ok=True)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = []
    for command in commands(page):
        done = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
        expected = re.search(r"#.*exits with (\d+)", command)
        assert done.returncode == (int(expected[1]) if expected else 0), f"{command}\n{done.stdout}{done.stderr}"
        printed.append(done.stdout)
    assert printed, f"{page} has no commands"
    return printed
