# Networks written by hand. The bounds of the literature: 48 for 2-3-1 threshold units, by Cover's
# count for each; 169 and 16571 for ReLU networks 2-3-1 and 10-20-20-1 (Bartlett et al. 2019).
let B = {0, 1}
hypothesis Shallow(activation) : real^2 -> B {
  param W in real^(3, 2)
  param b in real^3
  param v in real^3
  param c in real
  fn score(x) = v @ activation(W @ x + b) + c
}
hypothesis Deep : real^10 -> B {
  param A in real^(20, 10)
  param a in real^20
  param W in real^(20, 20)
  param b in real^20
  param v in real^20
  param c in real
  fn score(x) = v @ relu(W @ relu(A @ x + a) + b) + c
}
fn upper(H) = vc_bounds(H, effort = 0.001).upper
print(upper(Shallow(threshold)), upper(Shallow(sigmoid)))
# Each unit can cut off a corner of a convex polygon, so 6 points are shattered.
assert(6 <= upper(Shallow(relu)) <= 169 and 48 <= upper(Shallow(sign)) <= 89)
assert(upper(Shallow(fn(z) = max(z, 0))) == upper(Shallow(relu)) and 220 <= upper(Deep) <= 16571)

# Goldberg and Jerrum allow 96 for six steps on three parameters, and 26 for one inequality.
hypothesis SixSteps : real -> B { param w in real^3; fn predict(x) = (w[1] * x + w[2]) * w[3] > x * x }
assert(2 <= upper(SixSteps) <= 26)

# The tent map, composed n times, has 2^n pieces.
fn tent(x, n) = if n == 0 { x } else { tent(2 * relu(x) - 4 * relu(x - 0.5), n - 1) }
print([linear_regions(fn(x) = tent(x, n), 0, 1) for n in [1, 5, 12]])
print(linear_regions(fn(x) = relu(x) - relu(-x), -1, 1), linear_regions(fn(x) = x % 1, 0, 5))
print(linear_regions(fn(x) = max([x, 0.1, 3 * x - 0.7, -x]), -5, 5), linear_regions(fn(x) = abs(x), 0, 1))
print(linear_regions(Thresholds[[0.3]], 0, 1), linear_regions(fn(x) = if x > 2 { x^2 } else { x }, 0, 2))
print(attempt(fn() = linear_regions(fn(x) = relu(x) * x, -1, 1)).error)

# The library's networks get the same bounds, from the same analysis.
network Stack(activation) : real^2 -> B { input |> dense(3, activation) |> dense(1) }
let edges = concat([edge for edge in (0..2) * (3..5)], [(from, 6) for from in [0, 3, 4, 5]])
for activation in [threshold, relu] {
  let by_hand = upper(Shallow(activation))
  assert(upper(Stack(activation)) == by_hand and upper(Graph(2, edges, [6], activation)) == by_hand)
}
print(linear_regions(approximate(sin, 0, 3, 10), 0, 3), linear_regions(approximate(abs, -1, 2, 30), -1, 2))
