# Published constants, worked out apart from Hypo. A bound may exceed its rounded reference only in
# the last digit.

assert_close(hoeffding(1000, 0.05), 0.0134759, 1e-7)
assert_close(hoeffding(1000, 0.5, range = 10), 0.0134759, 1e-7)

hypothesis Cuts : interval(0, 1) -> {0, 1} {
  param t in grid(0, 0.999, 1000)
  fn predict(x) = x > t
}
assert_close(deviation(Cuts, zero_one, 1000), 0.0727895, 1e-7)
print(sample_complexity(Cuts, zero_one, 0.1), sample_complexity(Cuts, zero_one, 0.1, realizable = true))

# Held out: `wrong` of n are mistakes.
fn held_out(wrong, n) = examples(-vector(1..n), vector(1..n) <= wrong, labels = {0, 1})
let never = member(Thresholds, t = 0)
assert_close(validate(never, zero_one, held_out(0, 100)).bound, 0.0295130, 1e-7)
assert_close(validate(never, zero_one, held_out(10, 200)).bound, 0.0833352, 1e-7)
assert(validate(never, zero_one, held_out(7, 7)).bound == 1)
loss tenfold(h, x, y) in interval(2, 12) = 2 + 10 * abs(h(x) - y)
assert_close(validate(never, tenfold, held_out(10, 200)).bound, 2.968332, 1e-6)

# A class of VC dimension v whose growth is bounded by Sauer's lemma alone.
hypothesis Sauer(v) : real -> {0, 1} {
  param w in real^v
  let vc_dimension = v
  fn predict(x) = floor(w @ [x^j for j in 1..v]) > 0
}
assert_close(deviation(Sauer(3), zero_one, 10000, notes = false), 0.085469, 1e-6)
print([sample_complexity(Sauer(3), zero_one, 0.1, realizable = r, notes = false) for r in [false, true]])

# certify gives each of these two theorems a quarter of delta.
let silent = Sauer(3)[[0, 0, 0]]
assert_close(certify(silent, zero_one, held_out(500, 10000), delta = 0.2).bound, 0.082685, 1e-6)
assert_close(certify(silent, zero_one, held_out(0, 10000), delta = 0.2).bound, 0.009120, 1e-6)

# The shares of structural risk minimisation.
for (k, expected) in [(1, 0.074346), (2, 0.088442), (3, 0.099622)] {
  assert_close(deviation(Sauer(k + 1), zero_one, 10000, 0.05 / (k * (k + 1)), notes = false), expected, 1e-6)
}
assert_close(srm([Intervals], zero_one, held_out(500, 10000)).fit.deviation, 0.074346, 1e-6)

# Three numbers of 64 bits deviate by at most 0.082696, and the relative entropy does better.
let bits = certify(silent, zero_one, held_out(4500, 10000), delta = 0.025, method = "bits").bound
assert(0.45 + 0.0822 < bits < 0.45 + 0.082696)
assert_close(sqrt((0.45 * log(0.45 / bits) + 0.55 * log(0.55 / (1 - bits))) / 2), 0.082696, 1e-6)

hypothesis Short : ball(3, 1) -> interval(-1, 1) {
  param w in ball(3, 1)
  fn predict(x) = dot(w, x)
}
print(cucker_smale(Short, 0.1, 0.05, bound = 2))
print(cucker_smale(Short, 0.1, 0.05, bound = 2, variance = 1))
print(cucker_smale(Short, 0.1, 0.05, bound = 2, convex = true))

# It is the variance of the squared residual that counts: 0.55 * 0.45 * 100^4 here.
hypothesis Fifty : real -> {-50, 50} {
  param c in {-50, 50}
  fn predict(x) = c
}
print(cucker_smale(Fifty, 999, 0.05, bound = 100, variance = 0.2475e8, notes = false) <= 3595)

distribution Four {
  x ~ uniform(1..4)
  y ~ bernoulli([0.1, 0.8, 0.3, 0.9][x])
  (x, y)
}
hypothesis From : 1..4 -> {0, 1} {
  param t in 1..5
  fn predict(x) = x >= t
}
let four = examples([1, 2, 3, 4], [0, 0, 1, 1])
let parts = decompose(erm(From, zero_one, four), zero_one, four, Four)
assert_close([parts.risk, parts.approximation, parts.optimization, parts.statistical], [0.425, 0.275, 0, 0.425])
assert(parts.exact)

let lunch = no_free_lunch(memorize(default = 0), 1..6, 3)
assert_close([lunch.expected_risk, lunch.failure_rate], [125 / 216, 1])
assert(lunch.exact and risk(fn(x) = 1, zero_one, lunch.distribution) == 0)
