"""Fitting a model to a table: cold, ols, logistic, custom and small_fits."""

import importlib
import sys
from pathlib import Path
from typing import Any

import numpy as np

from harness import Array, Result, Work, Workload, best_of_three, load, process, save, shape

COLD_PEER = """
import sys, numpy
from sklearn.linear_model import LogisticRegression
table = numpy.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
X, y = table[:, :-1], table[:, -1]
print(LogisticRegression(max_iter=1000).fit(X, y).score(X, y))
"""


def correlated(rng: np.random.Generator, rows: float, columns: int, rho: float) -> Array:
    """Standard normal columns with the correlation rho ** distance."""
    index = np.arange(columns)
    factor = np.linalg.cholesky(rho ** np.abs(index[:, None] - index))
    return np.asarray(rng.standard_normal((round(rows), columns)) @ factor.T)


def gram_matrix(folder: Path, count: int) -> Work:
    rows, columns = shape(folder)
    return Work(rows * columns * (columns + 1), 8 * rows * (columns + 1))


def make_cold(folder: Path, rng: np.random.Generator, scale: float) -> int:
    means = np.array([[5.0, 3.4, 1.5, 0.2], [5.9, 2.8, 4.3, 1.3], [6.6, 3.0, 5.6, 2.0]])
    y = np.repeat(np.arange(3), round(50 * scale))
    table = np.column_stack([means[y] + 0.4 * rng.standard_normal((len(y), 4)), y])
    np.savetxt(folder / "data.csv", table, "%.2f,%.2f,%.2f,%.2f,%d", header="x0,x1,x2,x3,y",
               comments="")
    return 0


def cold(folder: Path, count: int) -> Result:
    importlib.import_module("sklearn")
    return process(sys.executable, "-c", COLD_PEER, folder / "data.csv")


def make_ols(folder: Path, rng: np.random.Generator, scale: float) -> int:
    X = correlated(rng, 1_000_000 * scale, 50, 0.5)
    return save(folder, X=X, y=X @ rng.standard_normal(50) + 3 + rng.standard_normal(len(X)))


def ols(folder: Path, count: int) -> Result:
    from sklearn import set_config
    from sklearnex.linear_model import LinearRegression

    set_config(assume_finite=True)
    X, y = load(folder, "X", "y")
    return best_of_three(lambda: LinearRegression().fit(X, y),
                         lambda fit: np.mean((fit.predict(X) - y) ** 2))


def make_logistic(folder: Path, rng: np.random.Generator, scale: float) -> int:
    X = correlated(rng, 500_000 * scale, 100, 0.9)
    chance = 1 / (1 + np.exp(-X @ (0.3 * rng.standard_normal(100)) - 0.5))
    return save(folder, X=X, y=(rng.random(len(X)) < chance).astype(float))


def logistic(folder: Path, count: int) -> Result:
    from sklearn import set_config
    from sklearn.linear_model import LogisticRegression

    set_config(assume_finite=True)
    X, y = load(folder, "X", "y")
    penalty = 1e-4
    model = LogisticRegression(C=1 / (2 * penalty * len(X)), solver="newton-cholesky")

    def objective(fit: Any) -> Any:
        w = fit.coef_[0].astype(float)
        score = X @ w + fit.intercept_[0]
        return np.mean(np.logaddexp(0, score) - y * score) + penalty * w @ w

    return best_of_three(lambda: model.fit(X.astype(np.float32), y), objective)


def make_custom(folder: Path, rng: np.random.Generator, scale: float) -> int:
    x = rng.uniform(0, 10, round(1_000_000 * scale))
    y = 3 * np.exp(-0.3 * x) * np.cos(2 * x + 0.5) + 1 + 0.5 * rng.standard_t(3, len(x))
    return save(folder, X=x, y=y, thetas=rng.uniform(0.8, 1.2, (20, 5)) * [3, 0.3, 2, 0.5, 1])


def custom(folder: Path, count: int) -> Result:
    """The gradient is written by hand, as Numba does not differentiate."""
    import numba

    def both(theta: Array, x: Array, y: Array) -> tuple[float, ...]:
        a, b, c, d, e = theta
        risk = da = db = dc = dd = de = 0.0
        for i in numba.prange(len(x)):
            decay, angle = np.exp(-b * x[i]), c * x[i] + d
            u, v = decay * np.cos(angle), decay * np.sin(angle)
            r = a * u + e - y[i]
            slope = min(1.0, max(-1.0, r))
            risk += slope * (r - 0.5 * slope)
            da += slope * u
            db += slope * u * x[i]
            dc += slope * v * x[i]
            dd += slope * v
            de += slope
        return risk, da, -a * db, -a * dc, -a * dd, de

    compiled = numba.njit(parallel=True, fastmath=True)(both)
    x, y, thetas = load(folder, "X", "y", "thetas")
    return best_of_three(lambda: np.array([compiled(theta, x, y) for theta in thetas]) / len(x),
                         lambda results: results[:, 0].mean())


def custom_work(folder: Path, count: int) -> Work:
    """A point takes exp, sin and cos, at 20 operations each, and 25 more."""
    return Work(shape(folder, "thetas")[0] * shape(folder)[0] * 85)


def make_small_fits(folder: Path, rng: np.random.Generator, scale: float) -> int:
    X = rng.standard_normal((round(2000 * scale), 100, 5))
    scores = np.einsum("pij,pj->pi", X, 0.7 * rng.standard_normal((len(X), 5)))
    return save(folder, X=X, y=(rng.logistic(size=scores.shape) < scores).astype(float))


def small_fits(folder: Path, count: int) -> Result:
    """Newton's method on all the problems at once, which is far ahead of a loop of fits."""
    X, y = load(folder, "X", "y")
    penalty = 0.005 * np.diag([1, 1, 1, 1, 1, 0])

    def work() -> tuple[Array, Array]:
        design = np.dstack([X, np.ones(y.shape)])
        averaging = design.transpose(0, 2, 1).copy() / y.shape[1]
        w = np.zeros((len(X), 6, 1))
        while True:
            chance = 1 / (1 + np.exp(-(design @ w)))
            slope = averaging @ (chance - y[..., None]) + 2 * penalty @ w
            if np.abs(slope).max() < 1e-4:
                return design, w
            curvature = averaging @ (design * (chance * (1 - chance))) + 2 * penalty
            w -= np.linalg.solve(curvature, slope)

    def objective(fit: tuple[Array, Array]) -> Any:
        design, w = fit
        score = (design @ w)[..., 0]
        return np.mean(np.logaddexp(0, score) - y * score) + np.sum(w * (penalty @ w)) / len(w)

    return best_of_three(work, objective)


WORKLOADS = [
    Workload("cold", "a whole process: read 150 rows, fit a softmax", make_cold, "scikit-learn",
             cold, 0.01, whole_process=True),
    Workload("ols", "least squares, 1,000,000 x 50", make_ols, "scikit-learn-intelex", ols, 1e-9,
             work=gram_matrix),
    Workload("logistic", "logistic regression, 500,000 x 100", make_logistic,
             "scikit-learn, Newton in 32 bits", logistic, 1e-5, work=gram_matrix),
    Workload("custom", "risk and gradient of a user's formula, 20 x 1,000,000 points",
             make_custom, "Numba", custom, 1e-9, work=custom_work),
    Workload("small_fits", "2,000 logistic regressions of 100 x 5", make_small_fits,
             "NumPy, Newton by hand in one batch", small_fits, 1e-5),
]
