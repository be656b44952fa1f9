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
