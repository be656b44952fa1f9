"""Using a model: hypo_predict from C, by the row, and `hypo predict` against `read`."""

import os
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from harness import Array, Result, Workload, best_of_three
from workloads.tables import make_csv

Model = Callable[[Array], Any]

ROWS = np.sin(np.arange(1024 * 10.0) ** 2).reshape(1024, 10)
WEIGHTS = np.cos(np.arange(1.0, 452) ** 2)
LOGISTIC = "Linear(real^10, {0, 1})[cos(vector(1..11)^2)]"
NETWORK = """network Net : real^10 -> 1..3 { input |> dense(32, relu) |> dense(3) }
             Net[cos(vector(1..451)^2)]"""


def logistic() -> Model:
    w, b = WEIGHTS[:10], WEIGHTS[10]
    return lambda x: x @ w + b > 0


def network() -> Model:
    first, b, second, c = np.split(WEIGHTS, [320, 352, 448])
    first, second = first.reshape(32, 10).T.copy(), second.reshape(3, 32).T.copy()
    return lambda x: (np.maximum(x @ first + b, 0) @ second + c).argmax(-1) + 1


def in_c(host: str, words: list[str], folder: Path, count: int) -> Result:
    program = Path(os.environ["HYPO"]).parent / "tests/bench" / host
    seconds, quality = subprocess.check_output([str(program), *words]).split()
    return float(seconds), float(quality)


def in_numpy(model: Model, rows: int, folder: Path, count: int) -> Result:
    calls = list(ROWS) if rows == 1 else [ROWS]
    seconds, quality = min(best_of_three(lambda: [model(x) for x in calls], np.mean)
                           for _ in range(20))
    return seconds / len(ROWS), quality


def predicting(name: str, title: str, source: str, model: Model,
               rows: int) -> Workload:
    return Workload(name, title, lambda folder, rng, scale: 0, "NumPy",
                    partial(in_numpy, model, rows), 1e-9,
                    ours=partial(in_c, "predict", [source, str(rows)]))


def output_of(*words: object) -> bytes:
    return subprocess.check_output([os.environ["HYPO"], *map(str, words)])


def score(folder: Path, count: int) -> Result:
    model, table = folder / "h.model", folder / "data.csv"
    output_of("-e", "save(Linear(real^20, {0, 1})[ones(21)], args[1])", model)
    return best_of_three(lambda: output_of("predict", model, table),
                         lambda lines: lines.count(b"\n") - 1)


def read(folder: Path, count: int) -> Result:
    return best_of_three(lambda: output_of("-e", "print(len(read(args[1])))", folder / "data.csv"),
                         float)


WORKLOADS = [
    Workload("open", "hypo_open and hypo_close", lambda folder, rng, scale: 0, "", None, 0,
             ours=partial(in_c, "open", [])),
    predicting("predict_logistic", "one call from C, 10 features", LOGISTIC, logistic(), 1),
    predicting("predict_network", "one call from C, a 10-32-3 network", NETWORK, network(), 1),
    predicting("predict_batch", "that network, a row of 1,024", NETWORK, network(), len(ROWS)),
    Workload("score", "hypo predict on 1,000,000 x 20 numbers", make_csv, "Hypo's read", read, 0,
             ours=score),
]
