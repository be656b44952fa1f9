"""The general library against Python's: each row is a Hypo expression and its peer."""

import math
import os
import pickle
import random
import subprocess
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from harness import Result, Workload, load, save
from workloads.models import in_c

TINY, SHORT, LARGE = 10, 10_000, 1_000_000  # how many numbers a row works on
COLUMNS, LARGEST_SIDE, CALLS, FEW = 20, 400, 10_000, 2_000


def make_inputs(size: int, folder: Path, rng: np.random.Generator, scale: float) -> int:
    count = size if size < LARGE else round(size * scale)
    side = min(math.isqrt(count), LARGEST_SIDE)
    root = rng.normal(size=(side, side))
    save(folder, v=rng.normal(size=count), u=rng.normal(size=count),
         k=rng.integers(count, size=count), P=root @ root.T / side + np.eye(side),
         A=rng.normal(size=(max(count // COLUMNS, 4), min(count, COLUMNS))))
    return count


class Inputs:
    """As in library.ml: vectors v and u, positions k, a tall A and a positive definite P."""

    def __init__(self, folder: Path, count: int) -> None:
        self.v, self.u, self.k, self.A, self.P = load(folder, "v", "u", "k", "A", "P")
        self.r, self.b, self.y = self.A[0], self.P[0], (self.A[:, 0] > 0) + 0.0
        self.floats = self.v[:SHORT].tolist()
        self.names = [f"w{i + 1}" for i in self.k[:SHORT]]
        self.rng = np.random.default_rng()
        self.few = self.k[:FEW]
        self.file = folder / "python"
        self.model = {"w": self.v[:-1], "b": self.v[-1]}
        self.file.write_bytes(pickle.dumps(self.model, protocol=5))


def pushed(d: Inputs) -> list[float]:
    items = []
    for x in d.floats:
        items.append(x)
    return items


def appended(d: Inputs) -> str:
    line = ""
    for name in d.names:
        line += name
    return line


def write_csv(d: Inputs) -> int:
    import polars
    polars.DataFrame(d.A).write_csv(d.file)
    return len(d.A)


def write_npy(d: Inputs) -> int:
    with d.file.open("wb") as file:
        np.save(file, d.A)
    return len(d.A)


def save_model(d: Inputs) -> int:
    with d.file.open("wb") as file:
        pickle.dump(d.model, file, protocol=5)
    return len(d.v)


def load_model(d: Inputs) -> Any:
    with d.file.open("rb") as file:
        return pickle.load(file)["w"]


class Row(NamedTuple):
    name: str
    size: int
    hypo: str
    python: Callable[[Inputs], Any]
    peer_name: str = "NumPy"
    slack: float = 1e-9  # more for random draws


ROWS = [
    Row("tiny_arithmetic", TINY, "v * u + 1", lambda d: d.v * d.u + 1),
    Row("arithmetic", LARGE, "exp(-v * v / 2) * u", lambda d: np.exp(-d.v * d.v / 2) * d.u),
    Row("logic", LARGE, "v > 0 and u < 1", lambda d: (d.v > 0) & (d.u < 1)),
    Row("any", LARGE, "[any(v > 9), any(v > 2)]", lambda d: [(d.v > 9).any(), (d.v > 2).any()]),
    Row("tiny_std", TINY, "std(v)", lambda d: d.v.std()),
    Row("column_sums", LARGE, "sum(A, axis = 1)", lambda d: d.A.sum(0)),
    Row("row_argmax", LARGE, "argmax(A, axis = 2)", lambda d: d.A.argmax(1) + 1),
    Row("cumsum", LARGE, "cumsum(v)", lambda d: d.v.cumsum()),
    Row("norm", LARGE, "norm(v)", lambda d: np.linalg.norm(d.v)),
    Row("positions", LARGE, "v[k]", lambda d: d.v[d.k]),
    Row("few_positions", SHORT, "v[few]", lambda d: d.v[d.few]),
    Row("diagonal", LARGE, "diag(P)", lambda d: d.P.diagonal().copy()),
    Row("diagonal_matrix", LARGE, "diag(b)", lambda d: np.diag(d.b)),
    Row("mask", LARGE, "v[v > 0]", lambda d: d.v[d.v > 0]),
    Row("stack", LARGE, "concat(A, A, axis = 2)", lambda d: np.hstack([d.A, d.A])),
    Row("transpose", LARGE, "transpose(A)", lambda d: d.A.T.copy()),
    Row("short_sort", SHORT, "sort(v)", lambda d: np.sort(d.v)),
    Row("sort", LARGE, "sort(v)", lambda d: np.sort(d.v)),
    Row("argsort", LARGE, "argsort(v)", lambda d: np.argsort(d.v) + 1),
    Row("unique", LARGE, "len(unique(v))", lambda d: len(np.unique(d.v))),
    Row("quantile", LARGE, "quantile(v, [0.1, 0.5])", lambda d: np.quantile(d.v, [0.1, 0.5])),
    Row("product", LARGE, "P @ P", lambda d: d.P @ d.P),
    Row("tiny_solve", TINY, "solve(P, b + 1)", lambda d: np.linalg.solve(d.P, d.b + 1)),
    Row("solve", LARGE, "solve(P, b + 1)", lambda d: np.linalg.solve(d.P, d.b + 1)),
    Row("det", LARGE, "det(P)", lambda d: np.linalg.det(d.P)),
    Row("cholesky", LARGE, "cholesky(P)", lambda d: np.linalg.cholesky(d.P)),
    Row("eigen", LARGE, "eigen(P).values", lambda d: np.linalg.eigh(d.P)[0][::-1]),
    Row("svd", LARGE, "svd(A).values", lambda d: np.linalg.svd(d.A, full_matrices=False)[1]),
    Row("draws", LARGE, "draw(normal(0, 1), len(v))", lambda d: d.rng.normal(size=len(d.v)),
        slack=0.05),
    Row("single_draws", SHORT, "[draw(normal(0, 1)) for _ in v]",
        lambda d: [random.gauss(0, 1) for _ in d.floats], "Python", 0.1),
    Row("push", SHORT, "var xs = []; for x in v { xs = push(xs, x) }; xs", pushed, "Python"),
    Row("records", SHORT, "[p.x * p.y for p in [{x: x, y: 2} for x in v]]",
        lambda d: [p["x"] * p["y"] for p in [{"x": x, "y": 2} for x in d.floats]], "Python"),
    Row("append", SHORT, 'var t = ""; for name in names { t += name }; t', appended, "Python"),
    Row("format", SHORT, 'join([format("{:.3f}", abs(x)) for x in v])',
        lambda d: " ".join([f"{abs(x):.3f}" for x in d.floats]), "Python"),
    Row("predictions", SHORT, "[h(x) for x in A]", lambda d: [x @ d.r + 1 > 0 for x in d.A]),
    Row("examples", SHORT, "[y * x[1] for (x, y) in S]",
        lambda d: [y * x[0] for x, y in zip(d.A, d.y)]),
    Row("write", LARGE, 'write(file + ".csv", A); len(A)', write_csv, "Polars"),
    Row("write_npy", LARGE, 'write(file + ".npy", A); len(A)', write_npy),
    Row("tiny_save", TINY, "save(model, file); len(v)", save_model, "pickle"),
    Row("save", LARGE, "save(model, file); len(v)", save_model, "pickle"),
    Row("tiny_load", TINY, "load(file).w", load_model, "pickle"),
    Row("load", LARGE, "load(file).w", load_model, "pickle"),
]


def checksum(answer: Any) -> float:
    if isinstance(answer, str):
        return len(answer)
    sizes = np.abs(np.ravel(answer).astype(float))
    return float(sizes @ np.sqrt(np.arange(1, len(sizes) + 1)))


def race(work: Callable[[], Any]) -> Result:
    """Times as library.ml does."""
    answer, calls = work(), 1
    while timeit.timeit(work, number=calls) < 0.01:
        calls *= 2
    return min(timeit.repeat(work, number=calls, repeat=5)) / calls, checksum(answer)


def in_python(row: Row, folder: Path, count: int) -> Result:
    return race(partial(row.python, Inputs(folder, count)))


def in_hypo(row: Row, folder: Path, count: int) -> Result:
    script = f'import "library.ml"; race(fn() {{ {row.hypo} }})'
    command = [os.path.abspath(os.environ["HYPO"]), "-e", script, str(folder), str(count)]
    seconds, quality = subprocess.check_output(command, cwd=Path(__file__).parent).split()
    return float(seconds), float(quality)


def called_from_c(folder: Path, count: int) -> Result:
    """`map` and `sum` are C, which calls the function and reads its result."""
    seconds, total = race(lambda: sum(map(lambda x: x * x + 1.0, range(CALLS))))
    return seconds / CALLS, total


WORKLOADS = [
    *(Workload(row.name, f"`{row.hypo}`, {row.size:,} numbers", partial(make_inputs, row.size),
               row.peer_name, partial(in_python, row), row.slack, ours=partial(in_hypo, row))
      for row in ROWS),
    Workload("call", "hypo_call of a function of a number", lambda folder, rng, scale: 0, "Python",
             called_from_c, 1e-9, ours=partial(in_c, "call", [])),
]
