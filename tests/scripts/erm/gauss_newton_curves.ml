# Curves that pass through their samples are found, from a far start or from none.

hypothesis Thermistor : real -> real {
  param a in real
  param b in real
  param c in real
  fn predict(x) = a * exp(b / (x + c))
}
let degrees = linspace(50, 125, 16)
let S = examples(degrees, 0.005 * exp(6000 / (degrees + 350)))
let h = erm(Thermistor, squared, S, start = [0.02, 4000, 250])
assert_close(params(h) / [0.005, 6000, 350], [1, 1, 1], 1e-8)
print(h.fit.solver, h.fit.converged, h.fit.exact)

let cut = erm(Thermistor, squared, S, start = [0.02, 4000, 250], iterations = 3)
print(cut.fit.iterations, cut.fit.converged)

# The frequency has many local minima, so this takes restarts.
hypothesis Wave : real -> real {
  param size in positive
  param frequency in interval(0, 6)
  fn predict(x) = size * sin(frequency * x)
}
let xs = linspace(0, 6, 60)
assert_close(params(erm(Wave, squared, examples(xs, 2 * sin(4.5 * xs)))), [2, 4.5], 1e-8)

# With the rate held at its bound, the best size is a linear least-squares solution.
hypothesis Slow : real -> real {
  param size in real
  param rate in interval(0, 0.3)
  fn predict(x) = size * exp(-rate * x)
}
let slow = erm(Slow, squared, examples(xs, exp(-xs)))
assert(slow.rate == 0.3)
assert_close(slow.size, sum(exp(-1.3 * xs)) / sum(exp(-0.6 * xs)))
