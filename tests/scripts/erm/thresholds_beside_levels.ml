# A regression stump: the best split is found here by trying each, with the two means as levels.
hypothesis Step : real -> real {
  param t in real
  param levels in real^2
  fn predict(x) = if x > t { levels[2] } else { levels[1] }
}
for m in [2, 9, 400] {
  let xs = sort(draw(uniform(0, 100), m))
  let ys = draw(normal(0, 1), m)
  let least = min([(i * variance(ys[1..i]) + (m - i) * variance(ys[i + 1..m])) / m for i in 1..m - 1])
  let h = erm(Step, squared, examples(xs, ys, labels = real))
  assert_close(h.fit.objective, least)
  print(h.fit.solver, h.fit.exact)
}

# Two thresholds have too many pairs of gaps to try, but a loss of 0 needs no other proof.
hypothesis Pulse : real -> real {
  param ends in real^2
  param height in real
  fn predict(x) = height * (ends[1] < x < ends[2])
}
let xs = vector(1..1000)
let pulse = 4 * (300 < xs and xs < 612)
print(params(erm(Pulse, squared, examples(xs, pulse, labels = real))))
print(erm(Pulse, squared, examples(xs, pulse + draw(normal(0, 1), 1000))).fit.exact)
