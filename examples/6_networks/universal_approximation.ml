# One hidden layer comes as close as you like to any continuous function on an interval.
#
# A unit relu(x - t) bends a line at t. With n units at even steps h, and each weight the change of
# slope that is needed there, the network joins n + 1 points of f. If f has a second derivative, the
# error is at most h^2 max|f''| / 8: twice the units, a quarter of that bound. The network
# approximates f but does not equal it, and nothing here says that learning would find it.

fn f(x) = sin(2 * x) + x / 2    # |f''| is at most 4
let (a, b) = (0, 6)

hypothesis Bends(n) : interval(a, b) -> real {
  let knots = linspace(a, b, n + 1)[1..n]
  param bends in real^n
  bias start in real
  fn predict(x) = start + bends @ relu(x - knots)
}

fn through_f(n) {
  let heights = f(linspace(a, b, n + 1))
  let slopes = (heights[2..n + 1] - heights[1..n]) / ((b - a) / n)
  member(Bends(n), start = f(a), bends = slopes - concat([0], slopes[1..n - 1]))
}

let xs = linspace(a, b, 2001)
fn greatest_error(h) = max(abs(predict(h, xs) - f(xs)))
let rows = [
  {units: n, "greatest error": greatest_error(through_f(n)), bound: ((b - a) / n)^2 * 4 / 8}
  for n in [4, 8, 16, 32, 64]
]
print(table(rows, digits = 3))
plot(f, through_f(4), through_f(8), names = ["f", "4 units", "8 units"],
  title = "Each unit adds one bend")

for row in rows { assert(row.bound / 2 < row["greatest error"] <= row.bound) }
assert_close(predict(approximate(f, a, b, 8), xs), predict(through_f(8), xs))    # the library's
