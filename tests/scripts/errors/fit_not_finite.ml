hypothesis H : real -> real {
  param a in real = 1
  fn predict(x) = a * log(x - 2)
}
erm(H, squared, examples([5, 4, 1, 3], [0, 0, 0, 0]))
