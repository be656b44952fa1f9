hypothesis H : real^2 -> real {
  param w in real^2
  fn predict(x) = w * x
}
