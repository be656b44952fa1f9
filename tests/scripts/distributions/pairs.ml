# A declared pair has marginals, an entropy and divergences wherever it has a density.
distribution Shifted(by) { x ~ uniform(0, 2); y ~ normal(x + by, 1); (x, y) }
assert_close([mean(marginal(Shifted(1), 2)), variance(marginal(Shifted(1), 2))], [2, 4 / 3])
assert_close(entropy(Shifted(0)), log(2) + log(2 * pi * exp(1)) / 2)
assert_close(kl(Shifted(0), Shifted(3)), 9 / 2)

# A number is a point of real^1, in a distribution as in a sample.
distribution Step { x ~ uniform(0, 1); (x, x > 0.5) }
assert_close(risk(member(Boxes(1), low = [0.25], high = [2]), zero_one, Step), 0.25)

# Logistic regression, written as a probabilistic map, predicts by halfspaces.
hypothesis Logistic : real^2 -> {0, 1} {
  param w in real^2
  bias b in real
  fn distribution(x) = bernoulli(sigmoid(w @ x + b))
}
print(vc_dim(Logistic), predict(member(Logistic, w = [1, 0], b = 0), [[-1, 0], [0, 0], [1, 0]]))
