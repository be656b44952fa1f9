# Waves of whole periods are orthogonal, so the axes and variances of these 800 x 800 rows are
# known.
let n = 800
fn waves(count,
  phase) = sqrt(2 / n) * cos(2 * pi * outer(vector(1..count), vector(1..n)) / n + phase)
fn rows_with(spreads) = transpose(waves(len(spreads), 1)) * spreads @ waves(len(spreads), 0)

fn check(spreads, offset, tolerance) {
  let h = pca(2, examples(rows_with(spreads) + offset))
  assert_close(h.variances * (n - 1), spreads[1..2]^2, tolerance)
  assert_close(abs(h.components @ transpose(waves(2, 0))), eye(2), tolerance)
}

# A few directions stand out; or an offset drowns them in products with the rows; or none does.
check(100 / vector(1..40)^2, 3, 1e-9)
check(100 / vector(1..40)^2, 1e6, 1e-7)
check(linspace(2, 1, 100), 0, 1e-8)

# A weight of 2 is the row twice.
let S = examples(rows_with(100 / vector(1..40)^2))
let twice = pca(2, weighted(S, 1 + (vector(1..n) <= 100)))
assert_close(twice.variances, pca(2, S[concat(vector(1..n), vector(1..100))]).variances)
print(pca(2, examples(ones([n, n]))).variances)
