# The closed forms of each family agree with sums and integrals over its outcomes, and with draws.
let known = [
  (lognormal(0.3, 0.5), exp(0.425), (exp(0.25) - 1) * exp(0.85)),
  (geometric(0.2), 5, 20),
  (geometric(1), 1, 0),
  (dirichlet([0.5, 1.5]), [0.25, 0.75], [0.0625, 0.0625]),
  (chi_squared(3), 3, 6),
]
for (D, centre, spread) in known {
  assert_close(expectation(D), centre)
  assert_close(expectation(D, fn(z) = (z - centre)^2), spread)
  assert(all(abs(mean(draw(D, 4000), axis = 1) - centre) <= 5 * sqrt(spread / 4000)))
}
assert_close(density(dirichlet([1, 2, 3]), [0.2, 0.3, 0.5]), 60 * 0.3 * 0.5^2)
assert_close(entropy(lognormal(0.3, 0.5)), expectation(lognormal(0.3, 0.5), fn(z) = -log_density(lognormal(0.3, 0.5), z)))
assert_close(entropy(dirichlet([0.5, 1.5])), log(pi / 2) - 1)
assert_close(kl(dirichlet([2, 3]), dirichlet([1, 4])), kl(beta(2, 3), beta(1, 4)))
assert_close(covariance(dirichlet([1, 2, 3])), (diag([1, 2, 3]) / 6 - outer([1, 2, 3], [1, 2, 3]) / 36) / 7)
assert_close(density(lognormal(), [-1, 0, 1]), [0, 0, 1 / sqrt(2 * pi)])
assert_close(cdf(lognormal(), [-1, 1]), [0, 0.5])
assert_close(cdf(geometric(0.5), [0, 1, 2.5, inf]), [0, 0.5, 0.75, 1])
assert_close(density(geometric(0.5), [0, 1, 1.5, 3]), [0, 0.5, 0, 0.125])
assert_close(cdf(cauchy(1, 2), 3), 0.75)
print(quantile(geometric(0.5), [0, 0.6, 0.9, 1]))

distribution Wait { p ~ uniform(0.5, 1); k ~ geometric(p); k }
assert_close(expectation(Wait), 2 * log(2))

# Compiled, the normal cdf keeps its far tail: Mills's ratio lies between these.
hypothesis Probit : real -> real { param w in real; fn predict(x) = cdf(normal(w, 1), x) }
let ratio = predict(member(Probit, w = 0), [-10, -20]) / density(normal(0, 1), [10, 20])
assert(all([10, 20] / [101, 401] < ratio < 1 / [10, 20]))

# The statistics of lists take distributions too.
for (D, centre, spread) in known { assert_close([mean(D), variance(D)], [centre, spread]) }
let classic = [normal([1, 2], 3), uniform(1, 4), bernoulli(0.3), binomial(9, 0.2), poisson(3), exponential(2),
  gamma(3, 2), beta(2, 5), laplace(1, 2), multinormal([0, 1], [[2, 1], [1, 3]])]
for D in classic { assert_close(variance(D), expectation(D, fn(z) = (z - mean(D))^2), 1e-8) }
assert_close([std(student_t(6)), median(exponential(1)), variance(uniform(1..6))], [sqrt(1.5), log(2), 35 / 12])
assert(not attempt(fn() = mean(cauchy())).ok)
