# The variances and directions are those of the centred rows' singular value decomposition.
for (m, d, k) in [(1100, 5, 5), (400, 70, 4), (20, 90, 6), (6, 9, 5), (260, 250, 2)] {
  let rows = draw(normal(0, 1), [m, d]) * (1 + 9 / vector(1..d)) + 3
  let parts = svd(rows - mean(rows, axis = 1))
  let h = pca(k, examples(rows))
  assert_close(h.variances, parts.values[1..k]^2 / (m - 1))
  assert_close(h.components, transpose(parts.v)[1..k], 1e-7)
}

# Three columns at right angles, whose scales run from 1e12 to 1e-12.
let signs = [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]
let graded = pca(3, examples(signs * [1e-12, 1e12, 1]))
assert_close(graded.variances / [1e24, 1, 1e-24], [4, 4, 4] / 3)

# More components than the rows span are still orthonormal.
for k in [2, 4] {
  let h = pca(k, examples([[1, 2, 3, 4], [3, 2, 1, 0]]))
  assert_close(h.components @ transpose(h.components), eye(k))
  assert_close(h.variances, concat([12], zeros(k - 1)))
  assert_close(h.decode(h([3, 2, 1, 0])), [3, 2, 1, 0])
}
print(attempt(fn() = pca(5, dataset("iris"))).error)

# Unmixing undoes the mixing, up to order, sign and scale.
let sources = transpose([draw(uniform(-1, 1), 5000), draw(laplace(0, 1), 5000)])
let mixing = [[1, 2, 0], [1, -1, 3]]
let mixed = examples(sources @ mixing + 5)
let g = ica(2, mixed)
let undone = abs(g.components @ transpose(mixing) * std(sources, axis = 1))
assert_close(sort(flatten(undone)), [0, 0, 1, 1], 0.05)
assert_close(variance(predict(g, mixed), axis = 1), [1, 1])
assert_close(g.decode(g(mixed[1])), mixed[1])
print(g.fit.converged, attempt(fn() = ica(3, mixed)).error)

assert_close(eigen(diag(vector(1..80)), 2).values, [80, 79])
print(attempt(fn() = eigen(eye(2), 3)).error)
