# The true risk has three sources: the class, the search and the sample.
#
# The approximation error is the least true risk in the class, noise included. The optimisation
# error is how far the learner stops short of the least empirical risk. The statistical error is the
# widest gap between the two risks anywhere in the class. Whatever the sample,
# risk <= approximation + optimisation + 2 statistical. A larger class lowers the first, raises the
# last, and is harder to search.

# Four stripes are labelled 1, and one label in ten is wrong.
distribution Stripes {
  x ~ uniform(1..64)
  wrong ~ bernoulli(0.1)
  (x, (sin(pi * (x - 0.5) / 8) > 0) != wrong)
}

# A search that stops early: it is content with the best fit to the first 40 examples.
algorithm hasty(H, L, S) {
  erm(H, L, S[1..40])
}

let S = sample(Stripes, 200)
fn errors(k) {
  let parts = decompose(hasty(IntervalUnions(k), zero_one, S), zero_one, S, Stripes)
  {
    intervals: k, approximation: parts.approximation, optimization: parts.optimization,
    statistical: parts.statistical, risk: parts.risk,
  }
}

let rows = map(errors, 1..8)
print("The errors of a hasty learner on unions of intervals, from 200 examples:")
print(table(rows, digits = 3))
plot(rows, y = ["approximation", "optimization", "statistical"], title = "Three errors as the class grows")

for row in rows {
  assert(row.risk <= row.approximation + row.optimization + 2 * row.statistical)
  # Each stripe that the class must leave out is 1/8 of the points, on which 0.9 are wrong, not 0.1.
  assert_close(row.approximation, 0.1 + 0.8 * max(0, 4 - row.intervals) / 8)
}
assert(all([rows[k].statistical <= rows[k + 1].statistical + 1e-12 for k in 1..7]))
