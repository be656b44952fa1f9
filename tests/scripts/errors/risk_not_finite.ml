hypothesis H : real -> real {
  param a in real
  fn predict(x) = a * log(x - 2) + 1
}
risk(H[[1]], squared, examples([5, 4, 1, 3], [0, 0, 0, 0]))
