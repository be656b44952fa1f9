# The set of labels is that of the distribution, however few of them a small sample shows.
distribution Coin { x ~ uniform(0, 1); y ~ bernoulli(0.95); (x, y) }
distribution Line { x ~ uniform(0, 1); y ~ normal(x, 1); (x, y) }
distribution Die { x ~ uniform(0, 1); y ~ binomial(3, x); (x, y) }
for D in [Coin, Line, Die] { print(unique(repeat(20, fn() = text(sample(D, 2).labels)))) }

# So a line through two points is a regression.
let S = sample(Line, 2)
assert_close(erm(Linear, squared, S)(mean(S.x)), mean(S.y))
