# Kernel machines, against their conditions of optimality, with kernels of every form.
let rows = draw(normal(0, 1), [90, 3])
let ys = sin(rows[:, 1]) + rows[:, 2]
let queries = draw(normal(0, 1), [5, 3])
let A = [[2, 1, 0], [1, 2, 0], [0, 0, 1]]
let kernels = [
  rbf(0.3), dot, fn(a, b) = (1 + sum(a * b))^3, fn(a, b) = exp(-norm(b - a)), fn(a, b) = 1,
  fn(a, b) = exp(-sum(abs(a - b))), fn(a, b) = sum(min(a + 9, b + 9)), fn(a, b) = a @ A @ b,
  fn(a, b) = exp(-(a - b) @ (A @ (a - b))), fn(a, b) = a @ solve(A, b), fn(a, b) = b @ solve(A, a),
  fn(a, b) = a[1] * b[1] + prod(cos(a[2..3] - b[2..3])), fn(a, b) = a[[3, 1]] @ b[[3, 1]],
  fn(a, b) = sum(outer(a, a) * transpose(outer(b, b))), fn(a, b) = concat(a, [1]) @ concat(b, [1]),
  fn(a, b) = if (a[1] > 0) == (b[1] > 0) { cumsum(a) @ cumsum(b) } else { 0 },
  fn(a, b) = a[argmax(a)] * b[argmax(b)], fn(a, b) = (a[1] > 0) == (b[1] > 0),
  fn(a, b) {
    var (i, j) = (0, 0)
    while i < a[1] { i += 1 }
    while j < b[1] { j += 1 }
    min(i, j)
  },
]
fn gram(kernel, xs, others) = [[kernel(a, b) + 0 for b in others] for a in xs]
for kernel in kernels {
  let h = kernel_ridge(kernel, examples(rows, ys), l2 = 0.01)
  let expected = gram(kernel, queries, rows) @ solve(gram(kernel, rows, rows) + 0.9 * eye(90), ys)
  assert_close(predict(h, queries), expected, 1e-8)
  assert_close(h(queries[1]), expected[1], 1e-8)
}
# So many rows that the factorisation goes by panels.
let many = examples(draw(normal(0, 1), [600, 2]), draw(normal(0, 1), 600))
let ridge = kernel_ridge(rbf(1), many, l2 = 0.01)
assert_close(predict(ridge, many) + 6 * flatten(ridge.coefficients), many.y)
let smooth = kernel_ridge(rbf(0.3), examples(rows, ys))
assert_close(grad(fn(x) = smooth(x))([0, 0, 0])[2], (smooth([0, 1e-5, 0]) - smooth([0, -1e-5, 0])) / 2e-5, 1e-6)

# Two points at 0 and 2: the widest margin has the score x - 1, and a large l2 flattens it.
let two = examples([0, 2], ["no", "yes"])
assert_close([kernel_svm(dot, two).score(x) for x in [0, 3]], [-1, 2])
assert_close(kernel_svm(dot, two, l2 = 5).score(3), 0.2)

# Examples outside the support lie beyond the margin, and those in it do not.
let points = draw(normal(0, 1), [1500, 2])
let noisy = examples(points, points[:, 1] * points[:, 2] + draw(normal(0, 0.3), 1500) > 0)
let h = kernel_svm(rbf(1), noisy, l2 = 1e-4)
var margins = predict(fn(x) = h.score(x), noisy) * (2 * noisy.y - 1)
assert(h.fit.converged and max(margins[h.support]) < 1 + 1e-6)
margins[h.support] = inf
assert(min(margins) > 1 - 1e-6)

# Columns of very different scales make the dual nearly flat. The primal solver gives the reference.
let skewed = examples(points[1..300] * [1, 300] + [0, 500], points[1..300, 1] + draw(normal(0, 1), 300) > 0)
let (dual, primal) = (kernel_svm(dot, skewed), erm(Linear, hinge, skewed, l2 = 0.001))
assert(dual.fit.converged)
assert_close(risk(dual, hinge, skewed), risk(primal, hinge, skewed), 1e-5)

# Each pair of labels votes, and one that the sample lacks never wins.
let three = examples([0, 1, 4, 5, 8, 9], ["a", "a", "b", "b", "d", "d"], labels = {"a", "b", "c", "d"})
print(predict(kernel_svm(rbf(0.2), three), [0.5, 4.5, 8.5]), kernel_svm(rbf(0.2), three).score(3.9))

# Products of features near 1e9 have no digits left for what tells them apart.
print(contains(attempt(fn() = kernel_svm(dot, examples(rows + 1e9, ys > 0))).error, "standardize"))
print(contains(attempt(fn() = kernel_ridge(dot, examples(rows[1..2] + 1e9, [0.5, 2]))).error, "standardize"))

fn checked(a, b) {
  assert(all(a >= 0 and b >= 0), "a count is negative")
  sum(min(a, b))
}
let counted = kernel_ridge(checked, examples([1, 2], [0.5, 2]))
for xs in [[-1], [1, -1]] { assert(contains(attempt(fn() = predict(counted, xs)).error, "negative")) }
assert(contains(attempt(fn() = kernel_ridge(dot, examples(zeros(20000), zeros(20000) + 0.5))).error, "at most"))

for bad in [fn(a, b) = a - b, fn(a, b) = a[1], fn(a, b) = -dot(a, b), fn(a, b) = 1 / norm(a - b), 3] {
  print(words(attempt(fn() = kernel_ridge(bad, examples([[1, 2], [3, 5]], [1.5, 2]))).error, "\n")[1])
}
