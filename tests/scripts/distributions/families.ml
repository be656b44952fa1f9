# Each family's sampler, density, distribution function and quantiles agree with one another.
let continuous = [normal(1, 2), uniform(-1, 3), exponential(3), gamma(0.7, 2), gamma(40, 0.1), beta(0.8, 2),
  beta(30, 5), student_t(1), student_t(7, 1, 2), laplace(2, 0.5), mixture([1, 3], [normal(-2, 1), gamma(3, 1)])]
let discrete = [bernoulli(0.3), binomial(12, 0.4), binomial(5000, 0.01), poisson(0.5), poisson(300),
  categorical(vector(1..50)), categorical([1, 0, 2]), uniform(3..9)]
let levels = [0.001, 0.05, 0.2, 0.5, 0.75, 0.97, 0.999]

# By the Dvoretzky-Kiefer-Wolfowitz inequality, a right sampler fails with probability 1e-6.
fn check_sampler(D, draws) {
  let allowed = sqrt(log(2 / 1e-6) / (2 * len(draws)))
  for x in quantile(D, levels) { assert(abs(mean(draws <= x) - cdf(D, x)) <= allowed, text(D)) }
}

for D in concat(continuous, discrete) {
  check_sampler(D, sample(D, 40000).x)
  check_sampler(D, draw(D, 5000))
  check_sampler(D, [draw(D) for _ in 1..500])
  let x = quantile(D, 0.6)
  assert_close(probability(D, fn(z) = z <= x), cdf(D, x), 1e-8)
}

for D in continuous {
  assert_close(cdf(D, quantile(D, levels)), levels, 1e-8)
  let (a, b) = (quantile(D, 0.001), quantile(D, 0.999))
  assert_close((b - a) * expectation(uniform(a, b), fn(x) = exp(log_density(D, x))), 0.998, 1e-8)
  assert_close(entropy(D), expectation(D, fn(x) = -log_density(D, x)), 1e-8)
}

for D in discrete {
  assert_close(sum(exp(log_density(D, vector(0..1000)))), 1)
  for p in levels { assert(cdf(D, quantile(D, p) - 1) < p <= cdf(D, quantile(D, p)) + 1e-12) }
  assert(log_density(D, 0.5) == -inf)
}

let V = multinormal([1, 2], [[2, 1], [1, 2]])
let points = sample(V, 40000).x - V.mean
assert_close(transpose(points) @ points / 40000, V.covariance, 0.05)
assert_close(log_density(V, [1, 2]), -log(2 * pi * sqrt(3)))

# Closed forms of the divergence against its definition.
for (P, Q) in [(normal(0, 1), normal(1, 2)), (gamma(2, 3), gamma(4, 1)), (beta(2, 3), beta(4, 2)), (poisson(2), poisson(5)),
  (exponential(2), exponential(3)), (V, multinormal([0, 0], [[3, -1], [-1, 4]]))] {
  assert_close(kl(P, Q), expectation(P, fn(x) = log_density(P, x) - log_density(Q, x)), 1e-8)
}
print(format("{:.6f} {:.6f}", kl(bernoulli(0.1), bernoulli(0.5)), kl(normal(0, 1), normal(1, 2))))
print(kl(bernoulli(0.5), bernoulli(0)), kl(uniform(0, 2), uniform(0, 1)), kl(bernoulli(0.5), normal(0, 1)))

# The Clopper-Pearson bound for 10 mistakes in 200, and Student's table.
print(format("{:.7f} {:.3f}", quantile(beta(11, 190), 0.95), quantile(student_t(10), 0.975)))
print(quantile([4, 1, 3, 2], [0, 0.25, 1]))

# By symmetry, half of the chance of the middle count lies above one half.
assert_close(cdf(binomial(1e7, 0.5), 5e6), 0.5 + 1 / sqrt(2e7 * pi))

# A large shape, against the integral of the density.
for a in [3000, 9e5] {
  for x in a + sqrt(a) * [-3, -0.95, 0, 2] { assert_close(cdf(gamma(a, 1), x), probability(gamma(a, 1), fn(z) = z <= x)) }
}
