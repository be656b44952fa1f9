# A formula that is not compiled is still minimised: 8 takes 3 halvings, and 2 takes 1.
hypothesis Halvings : positive -> real {
  param c in real
  fn predict(x) {
    var left = x
    var n = 0
    while left > 1 { left /= 2; n += 1 }
    c * n
  }
}
let h = erm(Halvings, squared, examples([8, 2], [7, -1], domain = positive))
print(format("{:.4f}", h.c), h.fit.solver, h.fit.exact)
