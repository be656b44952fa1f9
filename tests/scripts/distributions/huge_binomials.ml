# The mean is n p and the variance n p (1 - p), up to the largest n. The bounds are 5 standard errors.
let m = 20000
for n in [2^24 + 1, 2^31 - 1] {
  for p in [1e-6, 0.5, 1 - 1e-6] {
    let (draws, spread) = (draw(binomial(n, p), m), n * p * (1 - p))
    assert(abs(mean(draws) - n * p) < 5 * sqrt(spread / m))
    assert(abs(variance(draws) / spread - 1) < 5 * sqrt(2.1 / m))
  }
}
print(draw(binomial(2^31 - 1, 1)), draw(binomial(2^31 - 1, 0)))
