"""Runs a command once, and tells what it cost."""
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable, Sequence

ROOT = Path(__file__).resolve().parent.parent
RONDO = os.environ.get("RONDO", str(ROOT / "build" / "rondo"))


@dataclass
class Cost:
    seconds: float
    output: bytes


def measure(command: Sequence[object], rounds: int = 3) -> Cost:
    """The median round. A command that fails ends the benchmark."""
    costs = []
    for _ in range(rounds):
        with tempfile.TemporaryFile() as output:
            start = time.perf_counter()
            status = subprocess.call([str(word) for word in command], stdin=subprocess.DEVNULL, stdout=output)
            seconds = time.perf_counter() - start
            if status != 0:
                sys.exit(f"status {status} from {command}")
            output.seek(0)
            costs.append(Cost(seconds, output.read()))
    return sorted(costs, key=lambda cost: cost.seconds)[rounds // 2]


def peak_megabytes(command: Sequence[object]) -> float | None:
    """None if it fails. A child starts with its parent's peak, so GNU time stands between it and this script."""
    with tempfile.NamedTemporaryFile("r") as report:
        timed = ["time", "--format=%M", f"--output={report.name}", *map(str, command)]
        status = subprocess.call(timed, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return int(report.read()) / 1024 if status == 0 else None


def print_row(cells: Iterable[object]) -> None:
    first, *rest = cells
    print(f"{first:26}" + "".join(f"{cell:>12}" for cell in rest), flush=True)
