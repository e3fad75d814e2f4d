"""What the benchmarks share: where the data is, timing a command or a call, and printing a table."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(os.environ.get("INKCAST_DATA", Path(__file__).resolve().parents[2] / "shared"))
INKCAST = Path(sys.executable).with_name("inkcast")


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    stdout: str


def run(*command, repeats=1, env=None, codes=(0,)):
    """The median of `repeats` whole runs of a command, start-up included, with its peak memory."""
    runs = []
    for _ in range(repeats):
        # GNU time forks the command afresh, so this process's own memory is not counted as the command's.
        with tempfile.NamedTemporaryFile("r") as usage:
            timed = ["/usr/bin/time", "-q", "-f", "%M", "-o", usage.name, *map(str, command)]
            start = time.perf_counter()
            done = subprocess.run(timed, capture_output=True, text=True, env=os.environ | (env or {}))
            seconds = time.perf_counter() - start
            if done.returncode not in codes:
                raise RuntimeError(f"{command} failed: {done.stderr}")
            runs.append(Run(seconds, int(usage.read()) / 1024, done.stdout))
    return sorted(runs, key=lambda one: one.seconds)[repeats // 2]


def timed(call, *arguments, **options):
    """The seconds that a call takes, and its result."""
    start = time.perf_counter()
    result = call(*arguments, **options)
    return time.perf_counter() - start, result


def table(title, header, rows):
    """Print a Markdown table under a heading."""

    def cell(value):
        return (
            f"{value:.{3 if abs(value) < 1 else 2 if abs(value) < 100 else 0}f}" if isinstance(value, float) else value
        )

    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(str(cell(value)) for value in row) + " |", flush=True)
