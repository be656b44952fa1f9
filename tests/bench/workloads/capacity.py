"""The search for a shattered set, which no peer offers."""

from pathlib import Path

import numpy as np

from harness import Workload, save


def make_table(folder: Path, rng: np.random.Generator, scale: float) -> int:
    return save(folder, table=rng.integers(0, 2, (round(10_000 * scale), 64)).astype(float))


WORKLOADS = [Workload("shatter", "VC bounds of 10,000 random members on 64 points", make_table,
                      "none", None, 0)]
