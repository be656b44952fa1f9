"""Learning without labels: kmeans, pca and gmm."""

import warnings
from pathlib import Path

import numpy as np

from harness import Array, Result, Work, Workload, best_of_three, load, save, shape
from workloads.fitting import gram_matrix


def blobs(rng: np.random.Generator, rows: float, columns: int, count: int) -> Array:
    """Overlapping normal clouds, each stretched in its own way along the axes."""
    cloud = rng.integers(count, size=round(rows))
    spreads = rng.uniform(0.5, 2, (count, columns))
    noise = rng.standard_normal((len(cloud), columns))
    return np.asarray(rng.standard_normal((count, columns))[cloud] + spreads[cloud] * noise)


def make_kmeans(folder: Path, rng: np.random.Generator, scale: float) -> int:
    save(folder, X=blobs(rng, 500_000 * scale, 32, 256))
    return 30


def kmeans(folder: Path, steps: int) -> Result:
    from sklearn.cluster import KMeans

    (X,) = load(folder, "X")
    model = KMeans(64, init=X[:64].copy(), n_init=1, max_iter=steps, tol=0)
    return best_of_three(lambda: model.fit(X.astype(np.float32)), lambda fit: fit.inertia_ / len(X))


def make_pca(folder: Path, rng: np.random.Generator, scale: float) -> int:
    save(folder, X=blobs(rng, 60_000 * scale, 784, 100))
    return 50


def pca(folder: Path, k: int) -> Result:
    from sklearn.decomposition import PCA

    (X,) = load(folder, "X")
    return best_of_three(lambda: PCA(k, svd_solver="covariance_eigh").fit(X),
                         lambda fit: fit.explained_variance_.sum())


def make_gmm(folder: Path, rng: np.random.Generator, scale: float) -> int:
    save(folder, X=blobs(rng, 200_000 * scale, 8, 8))
    return 30


def gmm(folder: Path, steps: int) -> Result:
    from sklearn.mixture import GaussianMixture

    (X,) = load(folder, "X")
    model = GaussianMixture(8, tol=0, reg_covar=0, max_iter=steps, init_params="random_from_data",
                            weights_init=np.ones(8) / 8, means_init=X[:8],
                            precisions_init=np.array([np.eye(8)] * 8))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that so few steps do not converge
        return best_of_three(lambda: model.fit(X), lambda fit: -fit.score(X))


def kmeans_work(folder: Path, steps: int) -> Work:
    rows, columns = shape(folder)
    return Work(steps * 2 * rows * columns * 64, steps * 4 * rows * columns, bits=32)


def gmm_work(folder: Path, steps: int) -> Work:
    """A row and a component take a triangular product, an exp, and a symmetric update."""
    rows, columns = shape(folder)
    return Work(steps * rows * 8 * (2 * columns * (columns + 3) + 20))


WORKLOADS = [
    Workload("kmeans", "30 steps of k-means, 500,000 x 32, k = 64", make_kmeans,
             "scikit-learn, in 32 bits", kmeans, 1e-4, work=kmeans_work),
    Workload("pca", "50 principal components of 60,000 x 784", make_pca, "scikit-learn", pca, 1e-9,
             work=gram_matrix),
    Workload("gmm", "30 steps of EM, 200,000 x 8, 8 components", make_gmm, "scikit-learn", gmm,
             1e-9, work=gmm_work),
]
