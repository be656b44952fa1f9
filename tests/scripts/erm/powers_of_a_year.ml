# Polynomials in the year and in a centred year are the same class, so their least risks agree.
let t = linspace(-1, 1, 101)
for (L, ys) in [(huber, sin(3 * t)), (cross_entropy, sin(3 * t) + sin(40 * t) > 0)] {
  hypothesis Quintic : real -> examples(t, ys).labels {
    param w in real^6
    fn score(x) = sum([w[j + 1] * x^j for j in 0..5])
  }
  let raw = erm(Quintic, L, examples(1950 + 50 * t, ys)).fit.objective
  print(abs(raw / erm(Quintic, L, examples(t, ys)).fit.objective - 1) < 1e-4)
}

# The eighth power differs from a sum of the lower ones by less than its rounding, so nothing is proved.
let S = examples(1950 + 50 * t, sin(3 * t))
print([erm(Polynomial(degree), L, S).fit.exact for degree in [4, 8] for L in [squared, absolute]])
