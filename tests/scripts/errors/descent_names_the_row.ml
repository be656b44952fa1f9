# The root has no slope where x = a, which is so in row 2, however the batches are shuffled.
hypothesis Root : real -> real {
  param a in real
  fn predict(x) = sqrt(x - a)
}
let S = examples([3, 1, 2, 4], [1, 2, 3, 4])
for rate in [nil, 0.1] {
  print(contains(attempt(fn() = sgd(Root, squared, S, rate = rate, start = [1])).error, "row 2 "))
}
