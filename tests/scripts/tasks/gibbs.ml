fn ising(side, beta) {
  fn bond(s) = -beta * s[1] * s[2]
  let across = [([i, i + 1], bond) for i in 1..side^2 if i % side != 0]
  gibbs([{-1, 1} for i in 1..side^2], concat(across, [([i, i + side], bond) for i in 1..side^2 - side]))
}
let (two, three) = (ising(2, 0.5), ising(3, 0.5))
print(two.method, format("{:.6f} {:.6f} {:.6f}", exp(two.log_partition), expectation(two, fn(s) = s[1] * s[2]), three.log_partition))
assert_close(log_density(two, [1, 1, 1, 1]), 2 - two.log_partition)
print(most_likely(observe(three, [5], [-1])), most_likely(binomial(10, 0.3)))

# Texts, a forbidden case, and a factor whose positions are not in order.
let clothes = gibbs([{"sun", "rain"}, {"hat", "coat", "none"}],
  [([2, 1], fn(v) = if v[2] == "rain" and v[1] != "coat" { inf } else { 0 })])
assert_close(probability(marginal(clothes, 1), fn(w) = w == "rain"), 1 / 4)
print(outcomes(observe(clothes, [1], ["rain"])))

# Along a chain with its first spin seen, the mean falls by tanh(0.5) at each bond.
let chain = observe(gibbs([{-1, 1} for i in 1..40], [([i, i + 1], fn(s) = -0.5 * s[1] * s[2]) for i in 1..39]), [1], [1])
for found in [estimate(marginal(chain, 3), identity), estimate(chain, fn(s) = s[3]), estimate(pushforward(chain, fn(s) = s[3]), identity)] {
  print(chain.method, found.method, abs(found.value - tanh(0.5)^2) < 1.5 * found.error < 0.07)
}
print(shape(draw(chain, 5)), draw(chain)[1], most_likely(chain)[2])
print(attempt(fn() = observe(clothes, [1, 2], ["rain", "hat"])).error)
print(attempt(fn() = gibbs([{0, 1}], [([2], sum)])).error)
