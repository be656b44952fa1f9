# With shape 1 the cdf is 1 - exp(-rate x), whose slope by the rate is x exp(-rate x).
assert_close(grad(fn(rate) = cdf(gamma(1, rate), 2))(0.5), 2 * exp(-1))
# The cdf of beta(a, 1) is x^a.
let slope = grad(fn(a) = cdf(beta(a, 1), 0.3))
print([abs(slope(a) / (0.3^a * log(0.3)) - 1) < 1e-9 for a in [0.01, 0.5, 2, 7]])
# The Cauchy density at 1.
assert_close(grad(fn(x) = cdf(student_t(1), x))(1), 1 / (2 * pi))
print(attempt(fn() = grad(fn(a) = draw(gamma(a, 1)))(2)).error)
