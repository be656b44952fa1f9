# The median is a label, and makes the absolute loss 0.3; Huber's minimiser 0.3 is none.
distribution Coin { x ~ uniform({0}); y ~ bernoulli(0.3); (x, y) }
assert_close(bayes_risk(absolute, Coin), 0.3)
print(attempt(fn() = bayes_risk(huber, Coin)).error)
