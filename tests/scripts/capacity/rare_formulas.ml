# A class that cannot be compiled is still listed. Its members are the thresholds 1 to 3, counted up.
hypothesis Counted : 0..3 -> {0, 1} {
  param t in 1..3
  fn predict(x) { var n = 0; while n < x { n += 1 }; n >= t }
}
print(growth(Counted, [0, 1, 2, 3]), vc_dim(Counted))

# Choosing the larger of two linear scores is a halfspace through 0, and the smaller likewise.
hypothesis Larger(pick) : real^2 -> {0, 1} {
  param W in real^(2, 2)
  fn predict(x) = pick(W @ x) == 2
}
for pick in [argmax, argmin] {
  let found = vc_bounds(Larger(pick))
  assert(found.lower <= 2 <= found.upper < inf)
}

# Two thresholds give two labels at once. On m points in a line, the patterns of mistakes number
# at least m + 1, from one threshold alone.
hypothesis Both : real -> {0, 1}^2 {
  param t in real^2
  fn predict(x) = (x > t) + 0
}
assert(log(101) <= growth_bound(Both, 100).value < 100 * log(2))
