# The VC bound holds for every distribution, and has the right shape but a generous constant.
#
# If a class labels m points in at most G(m) ways, then with probability 1 - delta no member's
# empirical risk is further from its true risk than sqrt(2 ln G(m) / m) + sqrt(ln(2 / delta) / (2 m)).
# For intervals G(m) = 1 + m (m + 1) / 2. We measure the widest gap in the class, and set it beside
# the bound: both fall about as 1 / sqrt(m).

distribution Noisy {
  x ~ uniform(1..100)
  wrong ~ bernoulli(0.2)
  (x, (30 < x < 70) != wrong)
}

fn widest_gap(m) {
  let S = sample(Noisy, m)
  decompose(erm(Intervals, zero_one, S), zero_one, S, Noisy).statistical
}

fn compare(m) {
  let gaps = repeat(10, fn() = widest_gap(m))
  let bound = deviation(Intervals, zero_one, m, delta = 0.05)
  {examples: m, "mean gap": mean(gaps), "largest gap": max(gaps), bound: bound}
}

let rows = map(compare, [30, 100, 300, 1000, 3000, 10_000])
print("The widest gap between true and empirical risk among all intervals, in 10 samples of each size:")
print(table(rows, digits = 3))
plot(rows, log = "xy", title = "The VC bound and the measured gap")

for row in rows {
  let m = row.examples
  assert_close(row.bound, sqrt(2 * log(1 + m * (m + 1) / 2) / m) + sqrt(log(2 / 0.05) / (2 * m)))
  assert(row["largest gap"] <= row.bound)
  assert(0.3 < row["mean gap"] * sqrt(m) < 2)
}
