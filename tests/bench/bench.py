"""Races Hypo against the best peer of each workload, in turns, and prints one table."""

import argparse
import functools
import importlib
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from harness import Result, Work, Workload, process

FOLDER = Path(__file__).resolve().parent / "workloads"
UNITS = {"s": 1.0, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}


def all_workloads() -> dict[str, Workload]:
    modules = [importlib.import_module(f"workloads.{file.stem}")
               for file in sorted(FOLDER.glob("*.py"))]
    return {workload.name: workload for module in modules for workload in module.WORKLOADS}


def run_hypo(hypo: str, workload: Workload, data: Path, count: int) -> Result:
    if workload.ours:
        return workload.ours(data, count)
    command = [hypo, str(FOLDER / f"{workload.name}.ml"), str(data), str(count)]
    if workload.whole_process:
        return process(*command)
    seconds, quality = subprocess.check_output(command, text=True).split()
    return float(seconds), float(quality)


def run_peer(workload: Workload, data: Path, count: int) -> Result | None:
    """A peer gets its own process, so that its idle threads do not run against Hypo."""
    command = [sys.executable, "-B", __file__, "--peer", str(data), str(count), "-", workload.name]
    words = subprocess.check_output(command, text=True).split()
    return (float(words[0]), float(words[1])) if words else None


@functools.cache
def machine_limits(hypo: str) -> tuple[float, float]:
    """Operations in 64 bits, and bytes read, in a second."""
    operations, traffic = subprocess.check_output(Path(hypo).parent / "tests/bench/limits").split()
    return float(operations), float(traffic)


def least_seconds(hypo: str, work: Work) -> float:
    operations, traffic = machine_limits(hypo)
    return max(work.operations * work.bits / 64 / operations, work.traffic / traffic)


def duration(seconds: float) -> str:
    unit, size = next((unit, size) for unit, size in UNITS.items()
                      if seconds >= 0.9995 * size or unit == "ns")
    return f"{seconds / size:.3g} {unit}"


def race(workload: Workload, options: argparse.Namespace) -> bool:
    with tempfile.TemporaryDirectory() as name:
        data = Path(name)
        count = workload.make(data, np.random.default_rng(options.seed), options.scale)
        rounds = [(run_hypo(options.hypo, workload, data, count), run_peer(workload, data, count))
                  for _ in range(options.rounds)]
        work = workload.work(data, count) if workload.work else None
    best = min(ours[0] for ours, _ in rounds)
    raced = [(ours, theirs) for ours, theirs in rounds if theirs]
    agree = all(abs(ours[1] - theirs[1]) <= workload.slack * abs(theirs[1])
                for ours, theirs in raced)
    cells = [workload.name, workload.title, duration(best), workload.peer_name,
             "not installed" if workload.peer else "", "",
             f"{least_seconds(options.hypo, work) / best:.0%}" if work else ""]
    if raced:
        ratio = statistics.median(theirs[0] / ours[0] for ours, theirs in raced)
        cells[4:6] = [duration(min(theirs[0] for _, theirs in raced)),
                      f"{ratio:.1f}" if agree else "the answers differ"]
    print("|", " | ".join(cells), "|", flush=True)
    return agree


def main() -> int:
    workloads = all_workloads()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hypo", help="the interpreter")
    parser.add_argument("names", nargs="*", help=f"default: {' '.join(workloads)}")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies rows or steps")
    parser.add_argument("--peer", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.names) - set(workloads):
        parser.error(f"no such workload: {' '.join(sorted(unknown))}")
    if options.peer:
        try:
            if peer := workloads[options.names[0]].peer:
                print(*peer(Path(options.peer[0]), int(options.peer[1])))
        except ModuleNotFoundError:
            pass
        return 0
    for name in [name for name in os.environ if name.startswith("OPENBLAS_")]:
        del os.environ[name]  # so that each side's OpenBLAS chooses its own kernels
    os.environ["HYPO"] = options.hypo  # for a peer that is Hypo with other settings
    operations, traffic = machine_limits(options.hypo)
    print(f"The limits are {operations / 1e9:.0f} GFLOP/s in 64 bits and {traffic / 1e9:.0f} GB/s.")
    print("\n| Workload | Problem | Hypo | Peer | Its time | Ratio | Share of the limit |")
    print("|---" * 7 + "|")
    return int(not all([race(workloads[name], options) for name in options.names or workloads]))


if __name__ == "__main__":
    sys.exit(main())
