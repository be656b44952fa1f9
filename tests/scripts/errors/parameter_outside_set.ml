hypothesis H : real -> real {
  param k in positive
  fn predict(x) = k * x
}
H[[-1]]
