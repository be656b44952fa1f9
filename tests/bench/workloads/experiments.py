"""Many small independent trials: trials, and repeat on all cores against one."""

import os
import subprocess
from pathlib import Path

import numpy as np

from harness import Array, Result, Workload, best_of_three

POINTS, LEFT, RIGHT, FLIP = 200, 0.3, 0.7, 0.1


def trials(folder: Path, count: int) -> Result:
    import numba

    def experiment(count: int) -> Array:
        risks = np.empty(count)
        for trial in numba.prange(count):
            xs = np.sort(np.random.random(POINTS))
            gain = best = first = 0
            a = b = 0.0
            for i in range(POINTS):
                label = (LEFT < xs[i] < RIGHT) != (np.random.random() < FLIP)
                gain += 2 * label - 1
                if gain > best:
                    best = gain
                    a = (xs[max(first - 1, 0)] + xs[first]) / 2
                    b = (xs[i] + xs[min(i + 1, POINTS - 1)]) / 2
                if gain < 0:
                    gain, first = 0, i + 1
            shared = max(0.0, min(b, RIGHT) - max(a, LEFT))
            risks[trial] = FLIP + (1 - 2 * FLIP) * (b - a + RIGHT - LEFT - 2 * shared)
        return risks

    compiled = numba.njit(parallel=True)(experiment)
    return best_of_three(lambda: compiled(count), np.mean)


def one_thread(folder: Path, count: int) -> Result:
    command = [os.environ["HYPO"], str(Path(__file__).with_name("repeat.ml")), str(folder),
               str(count)]
    seconds, quality = subprocess.check_output(command, text=True,
                                               env=os.environ | {"HYPO_THREADS": "1"}).split()
    return float(seconds), float(quality)


WORKLOADS = [
    Workload("trials", "20,000 times: draw 200, fit an interval, find its true risk",
             lambda folder, rng, scale: round(20_000 * scale), "Numba", trials, 0.02),
    Workload("repeat", "10,000 polynomial fits on all cores",
             lambda folder, rng, scale: round(10_000 * scale), "Hypo on one thread", one_thread, 0),
]
