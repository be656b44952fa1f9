# Offsets, constant columns and mixtures of columns change no least risk of a class with a bias.
let i = vector(1..120)
let Z = round(30 * transpose([sin(i), cos(2.3 * i), sin(0.37 * i^2)]))
let s = Z @ [0.04, -0.02, 0.03] + sin(7.7 * i^2)
let constants = concat(Z, 0 * Z + [1.7e12, 14.62, 0], axis = 2)
let stamps = 1.7e9 + Z @ [[1e5, 1e5, 0], [0, 1, 0], [0, 0, 1]]
let two = s > 0
let three = (s > -0.5) + (s > 0.5)

for (L, ys, Y) in [(huber, s, real), (exponential_loss, two, {false, true}), (cross_entropy, three, 0..2), (hinge, three, 0..2)] {
  fn fit(X, l2) = erm(Linear, L, weighted(examples(X, ys, labels = Y), exp(sin(i))), l2 = l2).fit
  for (X, l2) in [(constants, 0), (constants, 1e-6), (stamps, 0), (Z + 1.7e9, 0.01)] {
    let found = fit(X, l2)
    assert_close(found.objective, fit(Z, l2).objective, 1e-6)
    assert(found.exact)
  }
}

# So it is where the linear score is one of several, and the problem is not convex.
hypothesis Growth : real -> real {
  param level in real
  param rate in real
  param floor in real
  fn predict(x) = exp(level + rate * x) + floor
}
let t = linspace(0, 100, 41)
print(format("{:.5f}", erm(Growth, squared, examples(1.7e9 + t, exp(t / 25) + 1)).rate))

# Doubles cannot hold these parabolas, and no fit may say that it has found one.
for L in [squared, absolute, huber] {
  let fit = erm(Polynomial(2), L, examples(1.7e12 + t, (t - 50)^2)).fit
  assert(not fit.exact and not fit.converged)
}

# Nor polynomials of high degree in the year, but they must do no worse than a lower degree.
let years = examples(1900 + t, sin(t / 12))
for L in [squared, absolute, huber] {
  let fit = erm(Polynomial(10), L, years).fit
  assert(not fit.converged and fit.objective < erm(Polynomial(5), L, years).fit.objective)
}

# A text's features add up to the bias. That must not be mistaken for what is left of a timestamp.
fn with_shops(offset) = examples([{when: offset + Z[r, 1], size: Z[r, 2], shop: text(r % 5)} for r in 1..120], s)
let shops = erm(Linear, huber, with_shops(1.7e12)).fit
assert_close(shops.objective, erm(Linear, huber, with_shops(0)).fit.objective, 1e-5)
assert(shops.converged)

# A column that repeats another but in one row of many is a column of its own: it fits that row.
let many = vector(1..3000)
let twins = 1.7e9 + transpose([many, many + (many == 1234)])
let odd_one = examples(twins, many / 1000 + 50 * (many == 1234))
assert(erm(Linear, huber, odd_one).fit.objective < 1e-9)
