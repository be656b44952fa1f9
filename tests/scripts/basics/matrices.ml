# Products, lengths and factorisations, on matrices small enough to work by hand.
print(dot([1, 2], [3, 4]), dot(2, [5]), text(outer([1, 2], [1, 10])))
print(norm([3, 4]), norm([[3, 4], [0, 0]], axis = 2), norm([]), norm(-2), norm([inf, 1]), norm([nan]))
print(text(diag([1, nan])), diag([[1, 2, 3], [4, 5, 6]]), diag([[1], [2]]))
assert_close(norm([3e200, 4e200]), 5e200)
assert_close(norm([3e-200, 4e-200]) * 1e200, 5)

let A = [[2, 1], [1, 2]]
assert_close(det(A), 3)
assert_close(solve(A, [4, 5]), [1, 2])
assert_close(inverse(A), [[2, -1], [-1, 2]] / 3)
assert_close(cholesky([[4, 2], [2, 10]]), [[2, 0], [1, 3]])
assert_close(eigen(A).values, [3, 1])
assert_close(eigen(A).vectors[:, 1], [1, 1] / sqrt(2))

# B @ transpose(B) is [[17, 8], [8, 17]], whose eigenvalues are 25 and 9.
let B = [[3, 2, 2], [2, 3, -2]]
for M in [B, transpose(B)] {
  let parts = svd(M)
  assert_close(parts.values, [5, 3])
  assert_close(parts.u @ diag(parts.values) @ transpose(parts.v), M)
}
