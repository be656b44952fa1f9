# The nearest definite matrix drops the negative eigenvalue: [[1, 2], [2, 1]] has 3 and -1.

hypothesis Constant : real -> real^4 {
  param A in positive_definite(2)
  fn predict(x) = flatten(A)
}
let edge = erm(Constant, squared, examples([0], [[1, 2, 2, 1]]))
assert_close(edge.A, [[1.5, 1.5], [1.5, 1.5]], 1e-8)
print(edge.A in positive_definite(2), edge.fit.exact)

# A normal distribution's likelihood is greatest at the sample's second moments.
hypothesis Spread : real^2 -> real {
  param C in positive_definite(2)
  fn predict(x) = log(det(C)) + dot(x, solve(C, x))
}
loss surprise(h, x, y) = h(x)
let X = [[100, 0.1], [-300, 0.2], [200, -0.4], [50, 0.3]]
let spread = erm(Spread, surprise, examples(X, zeros(4)))
assert_close(spread.C / (transpose(X) @ X / 4), ones([2, 2]), 1e-6)
print(spread.fit.converged)
