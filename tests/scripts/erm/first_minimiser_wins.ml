# Every pair with a + b = 5 fits, and the last parameter varies fastest.
hypothesis Sums : real -> real {
  param a in 0..4
  param b in 0..4
  fn predict(x) = a + b
}
let h = erm(Sums, squared, examples([0, 0, 0], [4, 5, 6]))
print(h.a, h.b, h.fit.solver, h.fit.exact)
