hypothesis Halvings : positive -> real {
  param c in real
  fn predict(x) {
    var left = x
    while left > 1 { left /= 2 }
    c * left
  }
}
gradient(Halvings[[1]], squared, examples([8], [0]))
