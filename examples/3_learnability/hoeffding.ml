# Hoeffding's inequality: the mean of many bounded draws is seldom far from its expectation.
#
# For m independent draws between 0 and 1, the chance that their mean misses its expectation by
# epsilon or more is at most 2 exp(-2 m epsilon^2), whatever their distribution. The losses of one
# fixed hypothesis are such draws, so this is why a test set works. We try it on a fair coin, whose
# variance is the largest that there can be.

let (epsilon, trials) = (0.1, 20_000)

fn chances(m) {
  let Heads = binomial(m, 0.5)
  fn misses(heads) = abs(heads - m / 2) >= epsilon * m
  {
    tosses: m,
    simulated: mean(misses(draw(Heads, trials))),
    exact: probability(Heads, misses),
    Hoeffding: hoeffding(m, epsilon),
  }
}

let rows = map(chances, [10, 50, 100, 150, 200, 250, 300])
print("The chance that the share of heads is 0.1 or more away from one half:")
print(table(rows, digits = 3))
plot(rows, log = "y", title = "The bound is too high, but falls at nearly the right rate")

for row in rows {
  assert_close(row.Hoeffding, 2 * exp(-2 * row.tosses * epsilon^2))
  assert(row.exact <= row.Hoeffding and row.simulated <= row.Hoeffding)
  assert(abs(row.simulated - row.exact) < 5 * sqrt(row.exact / trials))
}
# Ten tosses miss unless exactly five are heads.
assert_close(rows[1].exact, 1 - choose(10, 5) / 2^10)
