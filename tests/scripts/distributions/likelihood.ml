# Classes that define a distribution: erm is maximum likelihood, whose closed forms are known.
let S = sample(multinormal([3, -1], [[2, 1], [1, 2]]), 500)
let bell = erm(Gaussian(real^2), neg_log_likelihood, S)
let gaps = S.x - mean(S.x, axis = 1)
assert_close(bell.mean, mean(S.x, axis = 1), 1e-6)
assert_close(bell.covariance, transpose(gaps) @ gaps / 500, 1e-6)

# With an input of 0 or 1, Poisson regression fits the mean of each group.
hypothesis Counts : real -> real {
  bias b in real
  param w in real
  fn distribution(x) = poisson(exp(b + w * x))
}
let counts = erm(Counts, cross_entropy, examples([0, 0, 1, 1, 1], [1, 3, 4, 0, 11]))
assert_close(predict(counts, [0, 1]), [2, 5], 1e-6)
assert_close(fisher(counts, examples([0, 1])), [[3.5, 2.5], [2.5, 2.5]], 1e-6)

hypothesis Chances : real -> {"no", "yes"} {
  param p in interval(0, 1)^2
  fn distribution(x) {
    if x > 0 { categorical([1 - p[1], p[1]], ["no", "yes"]) } else { categorical([1 - p[2], p[2]], ["no", "yes"]) }
  }
}
let h = Chances[[0.8, 0.3]]
assert_close(probabilities(h, 1), [0.2, 0.8])
assert_close(gradient(h, cross_entropy, examples([1, -1], ["yes", "no"])), [-1 / 0.8, 1 / 0.7] / 2)
print(predict(h, [1, -1]))

let two = sample(mixture([1, 3], [normal(-5, 1), normal(5, 1)]), 400)
let start = params(member(GaussianMixture(real, 2), means = [[-4], [4]]))
assert_close(erm(GaussianMixture(real, 2), neg_log_likelihood, two, start = start).weights[1], mean(two.x < 0), 1e-4)

hypothesis Coin : {0, 1} {
  param p in interval(0, 1)
  fn distribution() = bernoulli(p)
}
hypothesis Bell : real {
  param mu in real
  param sd in positive
  fn distribution() = normal(mu, sd)
}
hypothesis Logits : 1..3 {
  param s in real^3
  fn distribution() = categorical(softmax(s))
}
let p = softmax([0, 1, 2])
assert_close(fisher(Coin[[0.2]]), [[6.25]])
assert_close(fisher(Bell[[0, 2]]), [[0.25, 0], [0, 0.5]])
assert_close(fisher(Logits[[0, 1, 2]]), diag(p) - outer(p, p))

# A draw in a formula is fresh for each example, and a normal one has a slope: E (s z)^2 = s^2.
hypothesis Jitter : real -> real {
  param s in positive
  fn predict(x) = draw(normal(x, s))
}
let still = examples(zeros(40000), zeros(40000))
assert(len(unique(predict(Jitter[[2]], still[1..100]))) == 100)
assert_close(gradient(Jitter[[2]], squared, still), [4], 0.05)
