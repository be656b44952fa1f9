# The least risk does not depend on the units of a column, even where its squares are 0 or inf.
let X = draw(normal(0, 1), [60, 2])
let ys = X @ [1, -2] + draw(normal(0, 1), 60)
for (L, labels) in [(cross_entropy, ys > 0), (hinge, ys > 0), (squared, ys), (absolute, ys), (huber, ys)] {
  let usual = erm(Linear, L, examples(X, labels))
  for unit in [1e-300, 1e-200, 1e-160, 1e160, 1e250] {
    let h = erm(Linear, L, examples(X * [1, unit], labels))
    assert_close(h.fit.objective, usual.fit.objective, 1e-8)
    assert(h.fit.exact)
  }
}

# A bounded parameter keeps its units, and then nothing is claimed.
hypothesis Bounded : real^2 -> {0, 1} {
  param w in interval(-1e300, 1e300)^2
  fn score(x) = dot(w, x)
}
print(erm(Bounded, cross_entropy, examples(X * [1, 1e-200], ys > 0)).fit.exact)
