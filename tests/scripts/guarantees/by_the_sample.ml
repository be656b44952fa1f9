# The two bounds that measure something of the sample besides its risk.

# Losses with the mean 0.1 and the unbiased variance 0.01, by Maurer and Pontil's formula.
let spread = sqrt(0.01 * 999 / 1000)
let ys = [0.1 + spread * (-1)^i for i in 1..1000]
loss label(h, x, y) in interval(0, 1) = y
loss stretched(h, x, y) in interval(2, 12) = 2 + 10 * y
let T = examples(vector(1..1000), ys, labels = real)
assert_close(validate(identity, label, T, method = "bernstein").bound, 0.117205, 1e-6)
assert_close(validate(identity, stretched, T, method = "bernstein").bound, 3.17205, 1e-5)
print(attempt(fn() = validate(identity, label, T[1..1], method = "bernstein")).error)
print(attempt(fn() = validate(identity, label, T, method = "bits")).error)

# On one point, thresholds either accept all examples or none, so the complexity is the mean size of
# an average of m signs: sqrt(2 / (pi m)), with a standard error of 0.0013 over 200 draws.
let m = 1000
let S = examples(zeros(m), vector(1..m) <= 50, labels = {0, 1})
let certificate = certify(erm(Thresholds, zero_one, S), zero_one, S, method = "rademacher")
let slack = sqrt(2 * log(1 / 0.01) / (200 * m)) + 3 * sqrt(log(2 / 0.04) / (2 * m))
assert_close(certificate.bound, 0.05 + sqrt(2 / (pi * m)) + slack, 0.005)
print(certificate.method)

hypothesis Lazy : real -> {0, 1} {
  param t in real
  fn predict(x) = sin(x - t) > 0
  fn minimize(L, S) = [0]
}
print(attempt(fn() = certify(member(Lazy), zero_one, S, method = "rademacher")).error)
print(attempt(fn() = certify(member(Thresholds), absolute, S, method = "rademacher")).error)
