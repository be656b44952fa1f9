# True risk and Bayes risk.
hypothesis Above : real -> {0, 1} {
  param t in real
  fn predict(x) = x >= t
}
distribution Step(flip) {
  x ~ uniform(0, 1)
  wrong ~ bernoulli(flip)
  (x, (x > 0.5) != wrong)
}
let noisy = Step(0.1)
for t in [-1, 0, 0.3, 0.5, 0.5 + 1e-9, 2] {
  assert_close(risk(Above[[t]], zero_one, noisy), 0.1 + 0.8 * min(0.5, abs(t - 0.5)), 1e-12)
}
assert(estimate(Above[[0.3]], zero_one, noisy).method == "quadrature")
assert_close(bayes_risk(zero_one, noisy), 0.1)
assert_close(bayes_risk(cross_entropy, noisy), entropy(bernoulli(0.1)))
assert_close(repeat([0.1, 0.2, 0.3, 0.4], fn(t) = risk(Above[[t]], zero_one, noisy)), [0.42, 0.34, 0.26, 0.18])

distribution Four {
  x ~ uniform(1..4)
  y ~ bernoulli([0.1, 0.8, 0.3, 0.9][x])
  (x, y)
}
assert(estimate(Above[[3]], zero_one, Four).method == "exact")
print(format("{:.3f} {:.3f}", risk(Above[[3]], zero_one, Four), bayes_risk(zero_one, Four)))

distribution TwoBells {
  y ~ bernoulli(0.5)
  x ~ normal(2 * y - 1, 1)
  (x, y)
}
print(format("{:.6f}", bayes_risk(zero_one, TwoBells)))
assert_close(expectation(conditional(TwoBells, 0.5)), sigmoid(1))

distribution Wave {
  x ~ uniform(0, 1)
  y ~ normal(sin(2 * pi * x), 0.3)
  (x, y)
}
assert_close(risk(fn(x) = 0, squared, Wave), 0.59)
assert_close(risk(fn(x) = sin(2 * pi * x), absolute, Wave), 0.3 * sqrt(2 / pi))
assert_close(bayes_risk(squared, Wave), 0.09)
assert_close(expectation(conditional(Wave, 0.25)), 1)
