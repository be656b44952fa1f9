# Conditioning on an x that is drawn after a continuous draw gives the conjugate posteriors.
distribution Coin { p ~ beta(2, 2); k ~ binomial(10, p); (k, p) }
let after = conditional(Coin, 7)
assert_close(expectation(after), 9 / 14)
assert_close(cdf(after, 0.5), cdf(beta(9, 5), 0.5))
assert_close(mean(draw(after, 2000)), 9 / 14, 0.02)

distribution Readings(sd) { mu ~ normal(0, 1); xs ~ normal(mu * ones(3), sd); (xs, mu) }
for sd in [2, 0.1] {
  assert_close(expectation(conditional(Readings(sd), [1, 1.1, 1.2])), 3.3 / (3 + sd^2))
}

distribution Many { w ~ normal(zeros(3), 1); x ~ normal(sum(w), 1); (x, w) }
print(attempt(fn() = conditional(Coin, 11)).error)
print(attempt(fn() = conditional(Many, 1)).error)
print(attempt(fn() = draw(conditional(Readings(1), [1, 2, 3]))).ok)

# Under a margin loss the least risk is a function of the chance of the likelier label.
distribution Two { y ~ bernoulli(0.5); x ~ normal(2 * y - 1, 1); (x, y) }
assert_close(bayes_risk(hinge, Two), 2 * cdf(normal(0, 1), -1))
assert_close(bayes_risk(exponential_loss, Two), exp(-1 / 2))
distribution Three { x ~ uniform({0}); y ~ uniform({"a", "b", "c"}); (x, y) }
assert_close(bayes_risk(hinge, Three), 1)
