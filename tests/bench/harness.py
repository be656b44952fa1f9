"""What a workload is, and the stopwatch that its peer runs under."""

import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

Array = np.ndarray[Any, np.dtype[Any]]
Result = tuple[float, float]  # seconds, and the quality of the answer


@dataclass(frozen=True)
class Work:
    """What a method cannot do without. A multiplication and an addition are two operations."""

    operations: float = 0
    traffic: float = 0  # bytes to or from memory, beyond the caches
    bits: int = 64


@dataclass(frozen=True)
class Workload:
    """Hypo's side is the script workloads/NAME.ml, run with the folder and the count."""

    name: str
    title: str
    make: Callable[[Path, np.random.Generator, float], int]  # writes inputs, gives the count
    peer_name: str
    peer: Callable[[Path, int], Result] | None  # None where no other tool does the job
    slack: float  # by which the two qualities may differ, relatively
    whole_process: bool = False
    ours: Callable[[Path, int], Result] | None = None  # stands in for the script
    work: Callable[[Path, int], Work] | None = None  # None where neither limit is the bound


def save(folder: Path, **arrays: Array) -> int:
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", np.ascontiguousarray(array))
    return 0


def load(folder: Path, *names: str) -> list[Array]:
    return [np.load(folder / f"{name}.npy") for name in names]


def shape(folder: Path, name: str = "X") -> tuple[int, ...]:
    return tuple(np.load(folder / f"{name}.npy", mmap_mode="r").shape)


def best_of_three(work: Callable[[], Any], quality: Callable[[Any], Any]) -> Result:
    """The least time leaves out a first call's compiling."""
    times = []
    for _ in range(3):
        answer = None
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return min(times), float(quality(answer))


def process(*command: object) -> Result:
    """Times a whole program, whose output is its quality."""
    words = [str(word) for word in command]
    if not shutil.which(words[0]):
        raise ModuleNotFoundError(name=words[0])
    return best_of_three(lambda: subprocess.check_output(words, text=True), float)
