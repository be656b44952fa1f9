# Two opposite examples are best told apart along their difference d, by w = 2 d / |d|^2.
let x = sin(vector(1..400))
let z = cos(vector(1..400)^2)
let h = erm(Linear, hinge, examples([x, z], [1, 0]), l2 = 0.001)
assert_close(h.w, 2 * (x - z) / sum((x - z)^2), 1e-8)

# A repeated example keeps the sample from being made square, and counts as one of twice the weight.
let X = sin(outer(vector(1..12)^2, vector(1..300)) / 7)
let ys = [i % 3 for i in 1..12]
let once = weighted(examples(X, ys, labels = 0..2), concat(2, ones(11)))
let twice = examples(concat(X[1..1], X), concat(ys[1], ys), labels = 0..2)
let fit = erm(Linear, hinge, once, l2 = 10).fit
assert_close(fit.objective, erm(Linear, hinge, twice, l2 = 10).fit.objective, 1e-7)
print(fit.exact)

# An offset changes nothing, also where the features are too many to be made orthogonal.
let whole = round(30 * sin(outer(vector(1..12)^2, vector(1..420)) / 7))
for (L, l2) in [(squared, 0), (absolute, 100)] {
  fn least(rows) = erm(Linear, L, examples(rows, ys), l2 = l2).fit.objective
  assert(abs(least(whole + 1.7e9) - least(whole)) < 1e-6)
}
