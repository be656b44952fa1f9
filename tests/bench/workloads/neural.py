"""Learning by gradients in 32 bits: mlp, tiny_mlp, softmax and convolutions."""

import gzip
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from harness import Array, Result, Work, Workload, best_of_three, load, save, shape

FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist
Make = Callable[[Path, np.random.Generator, float], int]


def images(part: str, scale: float, dtype: type) -> tuple[Array, Array]:
    pixels, labels = (
        np.frombuffer(gzip.decompress((FASHION / f"{part}-{name}-ubyte.gz").read_bytes()), np.uint8)
        for name in ("images-idx3", "labels-idx1"))
    rows = slice(round(scale * (len(labels) - 8)))
    return pixels[16:].reshape(-1, 784)[rows].astype(dtype) / 255, labels[8:][rows].astype(dtype)


def make_fashion(dtype: type) -> Make:
    def make(folder: Path, rng: np.random.Generator, scale: float) -> int:
        (X, y), (X_test, y_test) = images("train", scale, dtype), images("t10k", 1, dtype)
        return save(folder, X=X, y=y, X_test=X_test, y_test=y_test)

    return make


def make_waves(folder: Path, rng: np.random.Generator, scale: float) -> int:
    X = rng.uniform(-1, 1, (4096, 2)).astype(np.float32)
    save(folder, X=X, y=np.sin(3 * X[:, 0]) * np.cos(3 * X[:, 1]))
    return max(1, round(160 * scale))


def adam_in_jax(X: Array, y: Array, widths: list[int], activation: Any, loss: Any, epochs: int,
                batch: int) -> Callable[[], Any]:
    """Gives the work, which gives the trained network. All its steps are one compiled loop."""
    import jax
    import jax.numpy as jnp

    def outputs(layers: Any, signal: Any) -> Any:
        for depth, (W, b) in enumerate(layers):
            signal = (activation(signal) if depth else signal) @ W + b
        return signal

    def descend(start: Any, inputs: Any, labels: Any, batches: Any) -> Any:
        def step(state: Any, turn: Any) -> Any:
            (w, m, v), (t, rows) = state, turn
            g = jax.grad(lambda at: loss(outputs(at, inputs[rows]), labels[rows]).mean())(w)
            m = jax.tree.map(lambda old, new: 0.9 * old + 0.1 * new, m, g)
            v = jax.tree.map(lambda old, new: 0.999 * old + 0.001 * new ** 2, v, g)
            scale = jnp.sqrt(1 - 0.999 ** t)
            rate = 0.001 * scale / (1 - 0.9 ** t)
            w = jax.tree.map(lambda a, b, c: a - rate * b / (jnp.sqrt(c) + 1e-8 * scale), w, m, v)
            return (w, m, v), None

        rest = jax.tree.map(jnp.zeros_like, start)
        times = 1 + jnp.arange(len(batches), dtype=jnp.float32)
        return jax.lax.scan(step, (start, rest, rest), (times, batches))[0][0]

    compiled, data = jax.jit(descend), (jnp.asarray(X), jnp.asarray(y))

    def work() -> Any:
        rng = np.random.default_rng(0)
        start = [(jnp.asarray(rng.uniform(-1, 1, (m, n)) * (6 / (m + n)) ** 0.5), jnp.zeros(n))
                 for m, n in pairwise(widths)]
        orders = [rng.permutation(len(X))[:len(X) // batch * batch] for _ in range(epochs)]
        layers = jax.block_until_ready(compiled(start, *data, np.reshape(orders, (-1, batch))))
        return lambda inputs: np.asarray(outputs(layers, inputs))

    return work


def cross_entropy(scores: Any, labels: Any) -> Any:
    import jax

    return jax.nn.logsumexp(scores, axis=1) - scores[np.arange(len(labels)), labels]


def mlp(folder: Path, count: int) -> Result:
    import jax

    X, y, X_test, y_test = load(folder, "X", "y", "X_test", "y_test")
    work = adam_in_jax(X, y.astype(int), [784, 256, 128, 10], jax.nn.relu, cross_entropy, 2, 128)
    return best_of_three(work, lambda net: np.mean(net(X_test).argmax(1) == y_test))


def tiny_mlp(folder: Path, count: int) -> Result:
    import jax

    X, y = load(folder, "X", "y")
    work = adam_in_jax(X, y, [2, 32, 32, 1], jax.nn.tanh, lambda a, b: (a[:, 0] - b) ** 2,
                       count, 32)
    return best_of_three(work, lambda net: 1 - np.mean((net(X)[:, 0] - y) ** 2) / y.var())


def softmax(folder: Path, count: int) -> Result:
    import jax
    from scipy.optimize import minimize

    X, y, X_test, y_test = load(folder, "X", "y", "X_test", "y_test")

    def objective(w: Any, inputs: Any, labels: Any) -> Any:
        W, b = w[:-10].reshape(10, -1), w[-10:]
        return cross_entropy(inputs @ W.T + b, labels).mean() + 1e-4 * (W ** 2).sum()

    both = jax.jit(jax.value_and_grad(objective))

    def work() -> Any:
        data = jax.numpy.asarray(X), jax.numpy.asarray(y.astype(int))
        return minimize(lambda w: [np.asarray(part, float) for part in both(w, *data)],
                        np.zeros(7850), jac=True, method="L-BFGS-B", options={"maxiter": 100})

    def accuracy(fit: Any) -> Any:
        scores = X_test @ fit.x[:-10].reshape(10, -1).T + fit.x[-10:]
        return np.mean(scores.argmax(1) == y_test)

    return best_of_three(work, accuracy)


def convolutions(folder: Path, count: int) -> Result:
    """Two epochs of the network and schedule of examples/6_networks/fashion_convolutions.ml."""
    import torch
    from torch import nn

    X, y, X_test, y_test = map(torch.from_numpy, load(folder, "X", "y", "X_test", "y_test"))
    X, X_test, y = X.view(-1, 1, 28, 28), X_test.view(-1, 1, 28, 28), y.long()
    torch.set_flush_denormal(True)

    def work() -> Any:
        torch.manual_seed(0)
        net = nn.Sequential(nn.Conv2d(1, 16, 3), nn.MaxPool2d(2), nn.ReLU(),
                            nn.Conv2d(16, 32, 3), nn.MaxPool2d(2), nn.ReLU(), nn.Flatten(),
                            nn.Linear(800, 128), nn.ReLU(), nn.Linear(128, 10))
        net = net.to(memory_format=torch.channels_last)
        adam = torch.optim.Adam(net.parameters(), fused=True)
        batches = [rows for _ in range(2) for rows in torch.randperm(len(X)).split(64)]
        steps = len(batches)
        for done, rows in enumerate(batches):
            adam.param_groups[0]["lr"] = 0.008 * min(10 * (done + 1) / steps, 1 - done / steps)
            adam.zero_grad()
            nn.functional.cross_entropy(net(X[rows]), y[rows]).backward()
            adam.step()
        return net.requires_grad_(False)

    return best_of_three(work, lambda net: (net(X_test).argmax(1) == y_test).double().mean())


def training(terms: list[int], passes: Callable[[int], int]) -> Callable[[Path, int], Work]:
    """Each layer's product has that many terms for one example. It is taken forwards, back to the
    weights and, but for the first layer, back to the inputs."""
    operations = 2 * (3 * sum(terms) - terms[0])
    return lambda folder, count: Work(passes(count) * shape(folder)[0] * operations, bits=32)


WORKLOADS = [
    Workload("mlp", "784-256-128-10 by Adam, 2 epochs of Fashion-MNIST", make_fashion(np.float32),
             "JAX", mlp, 0.03, work=training([784 * 256, 256 * 128, 128 * 10], lambda count: 2)),
    Workload("tiny_mlp", "2-32-32-1 by Adam, 20,480 steps", make_waves, "JAX", tiny_mlp, 0.02,
             work=training([2 * 32, 32 * 32, 32], lambda count: count)),
    Workload("softmax", "100 steps of L-BFGS on Fashion-MNIST", make_fashion(np.float64),
             "JAX and SciPy", softmax, 0.02, work=training([784 * 10], lambda count: 100)),
    Workload("convolutions", "two convolutions by Adam, 2 epochs of Fashion-MNIST",
             make_fashion(np.float32), "PyTorch", convolutions, 0.02,
             work=training([26 * 26 * 9 * 16, 11 * 11 * 144 * 32, 800 * 128, 1280],
                           lambda count: 2)),
]
