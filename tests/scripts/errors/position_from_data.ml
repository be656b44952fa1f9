hypothesis Table : real -> real {
  param t in real^3
  fn predict(x) = t[x]
}
erm(Table, squared, examples([1, 2, 4], [0, 0, 0]))
