# Only the second feature sorts the labels, and the gap is from 20 to 30.
hypothesis Stump : real^2 -> {0, 1} {
  param j in 1..2
  param t in real
  param s in {1, -1}
  fn predict(x) = s * (x[j] - t) > 0
}
let h = erm(Stump, zero_one, examples([[1, 10], [3, 20], [2, 30], [4, 40]], [1, 1, 0, 0]))
print(h.j, h.t, h.s, h.fit.solver, h.fit.exact)
