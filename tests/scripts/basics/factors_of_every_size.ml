# The sizes lie on both sides of where factorisations change their method.
for n in [1, 2, 7, 17, 40, 63, 64, 97, 256, 270] {
  let below = outer(vector(1..n), ones(n)) > outer(ones(n), vector(1..n))
  let L = below * draw(normal(0, 1), [n, n]) / n + diag(1 + sin(vector(1..n)) / 4)
  let P = L @ transpose(L)
  assert_close(cholesky(P), L, 1e-12)
  assert(not attempt(fn() = cholesky(P - 9 * diag(vector(1..n) == ceil(n / 2)))).ok)
  let reversed = P[n + 1 - vector(1..n)]
  assert_close(det(reversed) / prod(diag(L))^2, (-1)^floor(n / 2), 1e-11)
  assert_close(solve(reversed, reversed @ L), L, 1e-11)
  for count in [n, ceil(n / 5)] {
    let e = eigen(P, count)
    assert_close(transpose(e.vectors) @ e.vectors, eye(count), 1e-11)
    assert_close(P @ e.vectors, e.vectors * e.values, 1e-12)
  }
  assert_close(sum(eigen(P).values), trace(P), 1e-11)
}
print("factorised")

# In a formula each example has its own matrix and pivots, and a bad one spoils no other.
hypothesis Of(f) : real^9 -> real {
  param w in real
  fn predict(x) = w * f(reshape(x, [3, 3]))
}
fn each(f, rows) = predict(member(Of(f), w = 1), rows)
let rows = draw(normal(0, 1), [21, 9])
fn rooted(A) = sum(cholesky(A @ transpose(A) + eye(3)) * [1, 2, 3])
for f in [det, fn(A) = solve(A, [1, 2, 3])[1], fn(A) = inverse(A)[2, 3], rooted] {
  assert_close(each(f, rows), [f(reshape(x, [3, 3])) for x in rows], 1e-12)
}
let mixed = [[0, 2, 0, 1, 0, 0, 0, 0, 4], [1, 2, 3, 2, 4, 6, 0, 0, 1], [4, 0, 0, 0, 1, 0, 0, 0, 9]]
print(each(det, mixed))
print(each(fn(A) = sum(solve(A, [2, 1, 18])), mixed))
print(each(fn(A) = sum(cholesky(A)), mixed))
print(each(fn(A) = det(A / A[1, 1]), mixed))
