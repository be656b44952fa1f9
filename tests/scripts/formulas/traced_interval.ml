# Membership is a step, so only the smooth part has a slope. At a = 0.25 the residuals are
# 0.125 + 1 - 1 and 0.75 - 2, so the slope by a is 0.125 * 0.5 - 1.25 * 3.
hypothesis Shelf : real -> real {
  param a in real
  param b in real
  fn predict(x) = a * x + (x in interval(a, b))
}
let S = examples([0.5, 3], [1, 2])
print(gradient(Shelf[[0.25, 1]], squared, S))
print(attempt(fn() = risk(Shelf[[2, 1]], squared, S)).error)

# Any other use of such a set runs one example at a time.
hypothesis Alike : real -> real {
  param a in real
  fn predict(x) = if interval(a, 5) == interval(x, 5) { 1 } else { size(interval(a, a)) + 1 }
}
print(risk(Alike[[0.5]], squared, S))
