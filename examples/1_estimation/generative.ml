# A discriminative model learns y given x; a generative one learns how both came about.
#
# Logistic regression fits P(y | x) and says nothing of x. Naive Bayes fits P(y) and P(x | y), and
# turns them round by Bayes's rule, so it can also invent new examples. For that it assumes more:
# that the features are independent within each class. Where this is false, no amount of
# data repairs it.

# The classes differ in the first feature. The second helps only by revealing the first one's noise.
distribution Clouds(correlation) {
  y ~ bernoulli(0.5)
  x ~ multinormal([2 * y - 1, 0], [[1, correlation], [correlation, 1]])
  (x, y)
}

let logistic = erm(Linear(real^2, {0, 1}), cross_entropy)
fn compare(correlation) {
  let D = Clouds(correlation)
  let S = sample(D, 5000)
  {
    correlation: correlation,
    discriminative: risk(logistic(S), zero_one, D),
    generative: risk(naive_bayes(S), zero_one, D),
    "least possible": cdf(normal(0, 1), -1 / sqrt(1 - correlation^2)),
  }
}

let (independent, correlated) = (compare(0), compare(0.9))
print("The chance of a mistake after 5000 examples:")
print(table([independent, correlated], digits = 4))

let model = naive_bayes(sample(Clouds(0.9), 5000))
plot(sample(Clouds(0.9), 200), title = "Real examples: the features are correlated")
plot(sample(model.joint(), 200), title = "Examples that naive Bayes invents: they are not")

for row in [independent, correlated] {
  assert_close(row.discriminative, row["least possible"], tolerance = 0.01)
  # Blind to the correlation, naive Bayes uses the first feature alone, and errs with chance Phi(-1).
  assert_close(row.generative, cdf(normal(0, 1), -1), tolerance = 0.04)
}
