# An interval with either label inside changes the label twice, so it misses just 0101 and 1010.
hypothesis Signed : real -> {-1, 1} {
  param a in real
  param b in real
  param s in {-1, 1}
  fn predict(x) = if a <= x <= b { s } else { -s }
}
print(vc_dim(Signed), growth(Signed, 1..4))

# Along a line that a parameter picks, the cases add labellings: two features shatter three points.
hypothesis Either : real^2 -> {0, 1} {
  param a in real
  param b in real
  param j in 1..2
  fn predict(x) = a <= x[j] <= b
}
print(shatters(Either, [[1, 1], [2, 3], [3, 2]]), vc_bounds(Either, effort = 0.1).upper >= 3)
