# Each sample lies on a member of its class, which erm must find from no start.
hypothesis Wave : real -> real {
  param height in real
  param frequency in real
  param phase in real
  fn predict(x) = height * sin(frequency * x + phase)
}
let xs = linspace(0, 10, 120)
print(format("{:.6f}", abs(erm(Wave, squared, examples(xs, 2 * sin(17 * xs + 1))).frequency)))

hypothesis Peaks : real -> real {
  param b in real^8
  fn predict(x) = b[1] * exp(-b[2] * x) + b[3] * exp(-((x - b[4]) / b[5])^2) + b[6] * exp(-((x - b[7]) / b[8])^2)
}
let channels = linspace(1, 250, 100)
let h = erm(Peaks, squared, examples(channels, predict(Peaks[[100, 0.01, 100, 70, 20, 70, 180, 18]], channels)))
print(round(sort([h.b[4], h.b[7]])))

# The likeliest uniform distribution reaches from the least value to the greatest.
hypothesis Between : real {
  param a in real
  param b in real
  fn distribution() = uniform(a, b)
}
hypothesis Around : real {
  param centre in real
  param reach in positive
  fn distribution() = uniform(centre - reach, centre + reach)
}
let even = erm(Between, neg_log_likelihood, examples(1.7e9 + [3, 41, 8, 20]))
print(even.a - 1.7e9, even.b - 1.7e9, even.fit.converged)
assert_close(params(erm(Around, neg_log_likelihood, examples([3, 41, 8, 20]), restarts = 3)), [22, 19], 1e-9)
