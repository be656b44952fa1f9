# A declared pair has the density f(x) f(y | x), and its conditional is what y is drawn from.

fn f(D, z) = exp(log_density(D, z))
fn bell(z) = exp(-z^2 / 2) / sqrt(2 * pi)

distribution Line { x ~ uniform(0, 4); y ~ normal(2 * x, 0.5); (x, y) }
assert_close(f(Line, (1, 3)), bell(2) / 0.5 / 4)
assert(f(Line, (5, 10)) == 0)
assert_close(f(conditional(Line, 1), 3), bell(2) / 0.5)
assert_close(bayes_risk(squared, Line), 0.25)
assert_close(bayes_risk(absolute, Line), 0.5 * sqrt(2 / pi))
assert_close(bayes_risk(cross_entropy, Line), log(2 * pi * exp(1) * 0.25) / 2)

# An exponential is ln 2 times its mean from its median, on average.
distribution Waits { x ~ uniform(1, 3); y ~ exponential(1 / x); (x, y) }
assert_close(bayes_risk(absolute, Waits), 2 * log(2), 1e-8)

# A hidden draw is summed over, and x says which outcome of it is likely.
distribution Hidden { k ~ bernoulli(0.5); x ~ normal(k, 1); y ~ normal(3 * k, 1); (x, y) }
assert_close(f(Hidden, (1, 2)), (bell(1) * bell(2) + bell(0) * bell(1)) / 2)
assert_close(expectation(conditional(Hidden, 1)), 3 * sigmoid(0.5))

distribution Step { x ~ uniform(0, 2); wrong ~ bernoulli(0.1); (x, (x > 1) != wrong) }
assert_close([f(Step, (1.5, 1)), f(Step, (1.5, 0))], [0.45, 0.05])

# Here y is not the draw itself, so the draw's density is not that of y.
distribution Doubled { x ~ uniform(0, 1); y ~ normal(x, 1); (x, 2 * y) }
print(attempt(fn() = f(Doubled, (0.5, 0))).error)
print(attempt(fn() = bayes_risk(absolute, Doubled)).error)
assert_close(bayes_risk(squared, Doubled), 4, 1e-6)

# A label that is sure at some x costs nothing there.
distribution Sure { x ~ uniform(0, 1); y ~ bernoulli(if x < 0.5 { 0 } else { 0.5 }); (x, y) }
assert_close(bayes_risk(cross_entropy, Sure), log(2) / 2)
