# With two groups, logistic regression gives each its own log odds, whatever their coordinates.

let Line = Linear(real, {0, 1})
let ys = [1, 0, 0, 0, 1, 1, 1, 0]
let entropy = -(log(0.25) / 4 + 3 * log(0.75) / 4)
for (origin, unit) in [(0, 1), (0, 1e-12), (0, 1e12), (1.7e9, 60)] {
  let h = erm(Line, cross_entropy, examples(origin + unit * [0, 0, 0, 0, 1, 1, 1, 1], ys))
  assert_close(h.w * unit, [log(9)], 1e-7)
  assert_close(h.fit.objective, entropy, 1e-8)
  print(h.fit.solver, h.fit.exact)
}

# A start at which every score is saturated.
let groups = examples([0, 0, 0, 0, 1, 1, 1, 1], ys)
assert_close(params(erm(Line, cross_entropy, groups, start = [-900, 300])), [log(9), -log(3)], 1e-7)

# A softmax gives the labels' frequencies, and does not wander where all scores rise together.
let votes = examples(zeros(7), [1, 2, 2, 3, 3, 3, 3], labels = 1..3)
assert_close(erm(Linear, cross_entropy, votes).b, [-log(2), 0, log(2)], 1e-8)

# Where labels can be separated, even in part, no minimum is attained.
for S in [examples([0, 1, 2, 3], [0, 0, 1, 1]), examples([0, 0, 1, 1], [0, 1, 1, 1])] {
  let h = erm(Line, cross_entropy, S)
  print(h(3), h.fit.exact, all(abs(params(h)) < 1000))
}

# Huber's loss far from the start, where it has no curvature: the outlier pulls with a force of 1.
let far = examples(zeros(5), 1e6 + [0, 0, 0, 0, 500])
assert_close(erm(Linear(real), huber, far).b - 1e6, 0.25, 1e-7)

# A large sample in order of its labels, with a column that only four rows have, one of them true.
let m = 40000
let position = vector(1..m)
let rare = position % 10000 == 7777
let columns = push([sin(j * position) for j in 1..15], 1 * rare)
let large = examples(transpose(columns), position > 0.7 * m)
let fitted = erm(Linear, cross_entropy, large)
assert(max(abs(gradient(fitted, cross_entropy, large))) < 1e-6)
assert_close(fitted.w[16] + fitted.b, -log(3), 1e-2)
print(fitted.fit.exact)

loss upside_down(h, x, y) = -(h(x) - y)^2
print(attempt(fn() = erm(Linear(real), upside_down, far)).error)
