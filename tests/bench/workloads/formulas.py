"""Risk and gradient of formulas that the library does not have, against jax.jit in 64 bits.

Each is written for one example, here as in its script formulas/NAME.ml.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from harness import Array, Result, Work, Workload, best_of_three, load, save, shape

EVALUATIONS = 5
Draw = Callable[[np.random.Generator, int], Array]


def normal(*dims: int) -> Draw:
    return lambda rng, rows: rng.standard_normal((rows, *dims))


def whole(low: int, *highs: int) -> Draw:
    return lambda rng, rows: rng.integers(low, np.add(highs, 1), (rows, len(highs))).squeeze()


def lifetimes(rng: np.random.Generator, rows: int) -> Array:
    return np.column_stack([rng.weibull(1.5, rows), rng.random(rows) < 0.7])


def formula(name: str, title: str, loss: Callable[..., Any], shapes: list[tuple[int, ...]],
            rows: int, inputs: Draw, labels: Draw, operations: float = 0) -> Workload:
    """`loss` takes jax, x, y and the parameters. `operations` are those of one example."""
    sizes = [math.prod(dims) for dims in shapes]

    def make(folder: Path, rng: np.random.Generator, scale: float) -> int:
        count = round(rows * scale)
        save(folder, X=inputs(rng, count).astype(float), y=labels(rng, count).astype(float),
             w=0.2 * rng.standard_normal(sum(sizes)), direction=rng.random(sum(sizes)))
        return EVALUATIONS

    def peer(folder: Path, count: int) -> Result:
        import jax

        jax.config.update("jax_enable_x64", True)
        X, y, w, direction = map(jax.numpy.asarray, load(folder, "X", "y", "w", "direction"))
        at = [part.reshape(dims)
              for part, dims in zip(jax.numpy.split(w, np.cumsum(sizes)), shapes)]

        def risk(parameters: Any, X: Any, y: Any) -> Any:
            return jax.vmap(lambda x, y: loss(jax, x, y, *parameters))(X, y).mean()

        both = jax.jit(jax.value_and_grad(risk))
        return best_of_three(
            lambda: [jax.block_until_ready(both(at, X, y)) for _ in range(count)][-1],
            lambda found: found[0] + np.concatenate(found[1], axis=None) @ direction)

    def work(folder: Path, count: int) -> Work:
        return Work(count * shape(folder)[0] * operations)

    return Workload(f"formulas/{name}", f"{title}, {EVALUATIONS} x {rows:,} examples", make, "JAX",
                    peer, 1e-9, work=work if operations else None)


def radial(jax: Any, x: Any, y: Any, centres: Any, log_widths: Any, weights: Any, b: Any) -> Any:
    exp = jax.numpy.exp
    squares = ((x - centres) ** 2).sum(axis=1)
    return (weights @ exp(-squares / (2 * exp(log_widths) ** 2)) + b - y) ** 2


def factorisation(jax: Any, x: Any, y: Any, w: Any, V: Any, b: Any) -> Any:
    score = b + w @ x + ((x @ V) ** 2 - x ** 2 @ V ** 2).sum() / 2
    return jax.nn.softplus(score) - y * score


def experts(jax: Any, x: Any, y: Any, gate: Any, W: Any, b: Any, v: Any) -> Any:
    return (jax.nn.softmax(gate @ x) @ (v * jax.nn.tanh(W @ x + b)).sum(axis=1) - y) ** 2


def attention(jax: Any, x: Any, y: Any, Q: Any, K: Any, V: Any, w: Any) -> Any:
    weights = jax.nn.softmax((x @ Q) @ (x @ K).T / math.sqrt(len(w)))
    return (w @ (weights @ (x @ V)).mean(axis=0) - y) ** 2


def ordinal(jax: Any, x: Any, y: Any, w: Any, first: Any, gaps: Any) -> Any:
    jnp, level = jax.numpy, y.astype(int)
    cuts = jnp.cumsum(jnp.append(first, jax.nn.softplus(gaps)))
    below = jnp.pad(jax.nn.sigmoid(cuts - w @ x), 1, constant_values=(0, 1))
    return -jnp.log(below[level] - below[level - 1])


def survival(jax: Any, x: Any, y: Any, w: Any, b: Any, log_shape: Any) -> Any:
    jnp, (time, died) = jax.numpy, y
    scale, power = jnp.exp(w @ x + b), jnp.exp(log_shape)
    log_hazard = jnp.log(power / scale) + (power - 1) * jnp.log(time / scale)
    return (time / scale) ** power - jnp.where(died == 1, log_hazard, 0)


def ratings(jax: Any, x: Any, y: Any, U: Any, V: Any, generosity: Any, quality: Any) -> Any:
    user, item = x.astype(int) - 1
    return (U[user] @ V[item] + generosity[user] + quality[item] - y) ** 2


def peaks(jax: Any, x: Any, y: Any, height: Any, centre: Any, width: Any, share: Any) -> Any:
    z, mix = (x - centre) / jax.numpy.exp(width), jax.nn.sigmoid(share)
    return (height @ (mix / (1 + z ** 2) + (1 - mix) * jax.numpy.exp(-z ** 2 / 2)) - y) ** 2


# A term of a product counts 2 operations, again for each derivative that is needed of it, and a
# function such as exp counts 20.
WORKLOADS = [
    formula("radial", "32 radial basis functions in 10 dimensions", radial,
            [(32, 10), (32,), (32,), ()], 100_000, normal(10), normal(), 32 * (10 * 5 + 20)),
    formula("factorisation", "a factorisation machine, 40 x 8", factorisation,
            [(40,), (40, 8), ()], 200_000, normal(40), whole(0, 1), 40 * (2 * 8 + 1) * 4),
    formula("experts", "a mixture of 6 networks, 16-12-1", experts,
            [(6, 16), (6, 12, 16), (6, 12), (6, 12)], 100_000, normal(16), normal(),
            6 * 13 * (16 * 4 + 20)),
    formula("attention", "attention over 10 vectors of 12", attention,
            [(12, 12), (12, 12), (12, 12), (12,)], 20_000, normal(10, 12), normal(),
            3 * 10 * 12 * 12 * 4 + 10 * 10 * (2 * 12 * 6 + 20)),
    formula("ordinal", "ordinal regression, 20 features and 7 levels", ordinal,
            [(20,), (), (5,)], 500_000, normal(20), whole(1, 7)),
    formula("survival", "a censored Weibull likelihood, 20 features", survival,
            [(20,), (), ()], 500_000, normal(20), lifetimes),
    formula("ratings", "matrix factorisation, 6,000 x 4,000 of rank 16", ratings,
            [(6000, 16), (4000, 16), (6000,), (4000,)], 500_000, whole(1, 6000, 4000), normal()),
    formula("peaks", "a loop over 8 spectral peaks", peaks,
            [(8,), (8,), (8,), (8,)], 500_000, normal(), normal()),
]
