# A loaded class with a distribution has its log-density, its mean and its draws.

fn again(h) {
  save(h, args[1] + "/h.model")
  load(args[1] + "/h.model")
}

let bell = again(member(Gaussian(real), mean = [1], covariance = [[4]])).distribution()
assert_close(log_density(bell, [1, 3]), -log(8 * pi) / 2 - [0, 0.5])
assert_close(mean(sample(bell, 40000).x), 1, 0.05)

hypothesis Coin : {0, 1} {
  param p in interval(0, 1)
  fn distribution() = bernoulli(p)
}
let coin = again(member(Coin, p = 0.25))
let tosses = examples([1, 0, 0, 1], domain = {0, 1})
assert_close(risk(coin, neg_log_likelihood, tosses), -log(3 / 16) / 2)
assert_close(gradient(coin, neg_log_likelihood, tosses), [-(4 - 4 / 3) / 2])
assert_close(erm(coin.class, neg_log_likelihood, tosses).p, 0.5, 1e-6)
assert_close(expectation(coin.distribution(), identity), 0.25)

hypothesis Sky : real^2 -> {"rain", "sun", "snow"} {
  param w in real^(3, 2)
  fn distribution(x) = categorical(softmax(w @ x), ["rain", "sun", "snow"])
}
let sky = again(member(Sky, w = [[0, 0], [log(2), 0], [0, log(5)]]))
assert_close(probabilities(sky, [1, 1]), [1, 2, 5] / 8)
assert_close(cross_entropy(sky, [1, 1], "sun"), log(4))
assert_close(probability(sky.distribution([1, 1]), fn(y) = y == "snow"), 5 / 8)
print(sky([1, 1]))

let flowers = examples(dataset("iris").x)
for h in [em(GaussianMixture(real^4, 2), flowers), kde(flowers)] {
  assert_close(losses(again(h), neg_log_likelihood, flowers), losses(h, neg_log_likelihood, flowers))
  print(len(draw(again(h).distribution())))
}
