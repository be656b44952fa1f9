"""Reading a table: csv."""

from pathlib import Path

import numpy as np

from harness import Result, Work, Workload, best_of_three

COLUMNS = [f"x{j}" for j in range(20)]


def make_csv(folder: Path, rng: np.random.Generator, scale: float) -> int:
    table = rng.standard_normal((round(1_000_000 * scale), len(COLUMNS)))
    np.savetxt(folder / "data.csv", table, "%.6f", delimiter=",", header=",".join(COLUMNS),
               comments="")
    return len(table)


def csv(folder: Path, count: int) -> Result:
    import polars

    schema = dict.fromkeys(COLUMNS, polars.Float64)
    return best_of_three(
        lambda: polars.read_csv(folder / "data.csv", schema=schema, quote_char=None),
        lambda table: np.abs(np.asarray(table)).mean())


def csv_work(folder: Path, rows: int) -> Work:
    return Work(traffic=(folder / "data.csv").stat().st_size + 8 * rows * len(COLUMNS))


WORKLOADS = [Workload("csv", "read 1,000,000 x 20 numbers", make_csv, "Polars", csv, 1e-9,
                      work=csv_work)]
