# An example far on its own side costs nothing, so the others decide the fit.
let t = linspace(-1, 1, 41)
let ys = t + sin(30 * t) > 0
for L in [hinge, cross_entropy] {
  let least = erm(Linear, L, examples(t, ys)).fit.objective * 41 / 42
  for far in [1e9, 1e12] {
    assert_close(erm(Linear, L, examples(concat(t, far), concat(ys, true))).fit.objective, least, 1e-8)
  }
}

# The line goes through the heavy point. The slopes from there are 3/2, 3/4 and 7/6, with the weights
# 1, 2 and 3, and the last is their median.
let heavy = weighted(examples([1, 2, 3, 4], [1, 2.5, 2.5, 4.5]), [1e9, 1, 1, 1])
print(format("{:.5f}", erm(Linear, absolute, heavy).w[1]))

# Equal scores give each label a third, however large they are.
let one = examples([1], ["a"], labels = {"a", "b", "c"})
let loud = member(Linear(real, one.labels), w = [[1e17], [1e17], [1e17]], b = [0, 0, 0])
assert_close(risk(loud, cross_entropy, one), log(3))
assert_close(gradient(loud, cross_entropy, one)[1..3], [-2, 1, 1] / 3)

# From 1e15 on, the far example's curvature hides the others' for as long as doubles show its loss.
for (l2, l1) in [(0, 0), (0.01, 0), (0, 0.01)] {
  let alone = erm(Linear, cross_entropy, examples(t, ys), l2 = l2 * 42 / 41, l1 = l1 * 42 / 41)
  for far in [1e9, 1e15, 1e38] {
    let h = erm(Linear, cross_entropy, examples(concat(t, far), concat(ys, true)), l2 = l2, l1 = l1)
    assert_close(params(h), params(alone), 1e-6)
    assert(h.fit.converged)
  }
}

# On the wrong side it keeps the weight at 0, and the offset fits the share of each label.
let walled = erm(Linear, cross_entropy, examples(concat(t, 1e20), concat(ys, false)))
assert_close(params(walled), [0, log(sum(ys) / sum(1 - ys))], 1e-6)

# Through a heavy point at the origin, small residuals give the slope of least squares.
let near = 0.5 * t + 0.1 * sin(30 * t)
for weight in [1e12, 1e15, 1e20] {
  let S = weighted(examples(concat(t + 2, 2), concat(near + 5, 5)), concat(ones(41), weight))
  assert_close(erm(Linear, huber, S).w, [(t @ near) / (t @ t)], 1e-6)
}
