import "timing.ml"

let S = examples(array("X"))
let start = member(GaussianMixture(real^8, 8), weights = ones(8) / 8, means = S.x[1..8], covariances = [eye(8) for j in 1..8])
report(fn() = em(start.class, S, start = start, iterations = count, tolerance = 0), fn(h) = h.fit.objective)
