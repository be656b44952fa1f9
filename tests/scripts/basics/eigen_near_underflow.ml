fn check(A) {
  let e = eigen(A)
  assert_close(transpose(e.vectors) @ e.vectors, eye(len(A)), 1e-12)
  assert_close(A @ e.vectors, e.vectors * e.values, 1e-12)
}

# Similarities of points that lie far apart: beside the diagonal they are subnormal.
for n in 2..9 {
  let i = vector(1..n)
  let gaps = outer(i, ones(n)) - outer(ones(n), i)
  check(exp(-730 * gaps^2) - eye(n) + outer(i == 1, i == 1))
}
# Of rank one, with entries of every size down to 0.
for n in [1, 52, 55, 63] {
  let v = 10^(-3 * vector(0..n - 1))
  check(outer(v, v))
  assert_close(eigen(outer(v, v), 1).values, [v @ v])
}
print("orthonormal")
