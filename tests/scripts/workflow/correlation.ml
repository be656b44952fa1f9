# About their means the lists are (-3, -1, 1, 3) / 2 and (-3, 1, -1, 3) / 2, which gives 16 / 20.
let (a, b) = ([1, 2, 3, 4], [1, 3, 2, 4])
for (scale, shift) in [(1, 0), (1, 1e15), (1e-200, 0), (1e200, 0)] {
  assert_close(correlation(scale * a + shift, -b), -0.8, 1e-14)
}
for other in [[1, 2], [5, 5, 5, 5], [1, nan, 2, 3]] {
  print(attempt(fn() = correlation(a, other)).error)
}
