let square = examples([[0, 0], [2, 0], [0, 4], [2, 4]])
let normal_fit = erm(Gaussian, neg_log_likelihood, square)
print(normal_fit.mean, normal_fit.covariance, normal_fit.fit.exact)

# One step of EM as the textbook has it.
for d in [1, 4, 7] {
  let rows = draw(normal(0, 1), [600, d])
  let H = GaussianMixture(real^d, 3)
  let start = member(H, weights = [0.2, 0.3, 0.5], means = rows[1..3], covariances = [j * eye(d) + 0.5 for j in 1..3])
  let parts = [multinormal(start.means[j], start.covariances[j]) for j in 1..3]
  let shares = transpose([softmax(log(start.weights) + [log_density(D, x) for D in parts]) for x in rows])
  let h = em(H, examples(rows), start = start, iterations = 1)
  for j in 1..3 {
    let centre = shares[j] @ rows / sum(shares[j])
    assert_close(h.weights[j], mean(shares[j]))
    assert_close(h.means[j], centre)
    assert_close(h.covariances[j], (transpose(rows - centre) * shares[j]) @ (rows - centre) / sum(shares[j]))
  }
  assert_close(h.fit.objective, risk(h, neg_log_likelihood, examples(rows)))
}

let faithful = dataset("faithful")
let risks = [risk(h, neg_log_likelihood, faithful) for h in iterates(em(GaussianMixture(real^2, 3), restarts = 1, iterations = 20), faithful)]
assert(all(risks[2..20] < risks[1..19]))

# erm searches by em, unless it is told where to start.
let Two = GaussianMixture(real^2, 2)
let found = erm(Two, neg_log_likelihood, faithful)
let polished = erm(Two, neg_log_likelihood, faithful, start = params(found))
assert(found.fit.converged and not found.fit.exact and polished.fit.solver != found.fit.solver)
assert_close(polished.fit.objective, found.fit.objective, 1e-8)

# Narrow components keep their variance, however far from each other and from the start.
let far = examples([-1, 1, 1e9 - 2, 1e9 + 2])
assert_close(sort(flatten(em(GaussianMixture(real, 2), far).covariances)), [1, 4])
let origin = member(GaussianMixture(real, 1), means = [[0]], covariances = [[[1]]])
assert_close(em(origin.class, far[3..4], start = origin, iterations = 1).covariances, [[[4]]])

# A component on one point is held, at the same share of the variance in any unit.
for unit in [1e-8, 1, 1e8] {
  let xs = unit * [0, 0, 0, 10, 11, 12]
  let held = em(GaussianMixture(real, 2), examples(xs))
  assert_close(sort(flatten(held.covariances)) / [1e-10 * variance(xs), unit^2], [1, 2 / 3])
  print(held.fit.floored, held.fit.converged)
}
print(erm(Gaussian, neg_log_likelihood, examples([[1, 2], [2, 4], [3, 6]])).fit.exact)
print(attempt(fn() = em(Gaussian, faithful)).error)

# Bumps of a given width, and Scott's: the variance 2 of 0 and 2, times 2^(-2/5).
let bumps = kde(examples([0, 2]), bandwidth = 3).distribution()
assert_close(log_density(bumps, [1, 1]), log_density(normal(0, 3), [1, 1]))
assert_close([cdf(bumps, 1), expectation(bumps)], [0.5, 1], 1e-6)
assert_close(variance(draw(bumps, 20000)), 10, 0.05)
assert_close(kde(examples([0, 2])).covariance, [[2 * 2^(-2 / 5)]])
assert_close(risk(kde(square, bandwidth = [1, 2]), neg_log_likelihood, examples([[1, 2]])), 1 + log(4 * pi))
print(attempt(fn() = kde(square, bandwidth = 0)).error)
