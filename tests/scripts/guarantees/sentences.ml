# With no mistake in m, the bounds by size and from held-out rows have closed forms:
# 1 - (0.05 / 10)^(1 / 100) = 0.051604, and 1 - 0.05^(1 / 100) = 0.029513.
hypothesis Cuts : real -> {0, 1} {
  param t in 1..10
  fn predict(x) = x > t
}
let xs = linspace(0, 10, 200)
let (train, test) = split(examples(xs, xs > 4), 0.5)
let h = erm(Cuts, zero_one, train)
print(certify(h, zero_one, train))
print(validate(h, zero_one, test))
print(certify(h, zero_one, train[1..3], method = "bits"))

# Only the declaration says that this stays below 2.
loss distance(h, x, y) in interval(0, 2) = abs(h(x) - y)
print(validate(fn(x) = x > 4, distance, test).assumptions[4])
validate(h, zero_one, train)
