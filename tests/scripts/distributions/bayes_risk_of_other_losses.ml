# The median is a label, and makes the absolute loss 0.3; Huber's minimiser 0.3 is none.
distribution Coin { x ~ uniform({0}); y ~ bernoulli(0.3); (x, y) }
assert_close(bayes_risk(absolute, Coin), 0.3)
print(attempt(fn() = bayes_risk(huber, Coin)).error)

distribution Counts { x ~ uniform(0.4, 0.6); y ~ binomial(99, x); (x, y) }
print(attempt(fn() = bayes_risk(absolute, Counts)).error)
