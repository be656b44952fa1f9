# The absolute loss is least at the median, and the pinball loss at a quantile, however it is spelt.
hypothesis Level : real -> real {
  bias c in real
  fn predict(x) = c
}
loss check(h, x, y) = (y - h(x)) * (0.95 - (y < h(x)))

let h = erm(Level, absolute, examples(zeros(5), [100, 1, 4, 2, 8]))
print(h.c, h.fit.solver, h.fit.exact)

let nine = examples(zeros(9), vector(1..9))
print(erm(Level, pinball(q = 0.75), nine).c)
print(erm(Level, check, nine).c)
