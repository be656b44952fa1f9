# With t in [0, 1], x >= t can hold at x = 0, where t = 0, and x > t never can.
hypothesis AtLeast : real -> {0, 1} {
  param t in interval(0, 1)
  fn predict(x) = x >= t
}
hypothesis Above : real -> {0, 1} {
  param t in interval(0, 1)
  fn predict(x) = x > t
}
let S = examples([-1, 0], [0, 1])
let h = erm(AtLeast, zero_one, S)
print(h.t, h.fit.objective)
print(erm(Above, zero_one, S).fit.objective)
