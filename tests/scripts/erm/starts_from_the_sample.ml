# Near 0, where parameters start, a component or a curve this far away has no gradient.
hypothesis Pair : real {
  param shares in simplex(2)
  param centres in real^2
  param widths in positive^2
  fn distribution() = mixture(shares, [normal(centres[j], widths[j]) for j in 1..2])
}
let around = linspace(-10, 10, 21)
print(round(sort(erm(Pair, neg_log_likelihood, examples(concat(500 + around, 700 + around))).centres)))

hypothesis Growth : real -> real {
  param b in real^3
  fn predict(year) = b[1] / (1 + exp(-(year - b[2]) / b[3]))
}
let years = linspace(1790, 2000, 22)
print(round(erm(Growth, squared, examples(years, predict(Growth[[300, 1950, 30]], years))).b))

# Many eruptions are of equal length, and a component could shrink around one of those.
let lengths = examples(dataset("faithful").x[:, 1])
print(all([min(erm(Pair, neg_log_likelihood, lengths).widths) > 0.1 for trial in 1..4]))
