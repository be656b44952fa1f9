# The likeliest rate of an exponential density is 1 over the mean: 4 / 10.
hypothesis Waiting : positive {
  param rate in positive
  fn log_density(x) = log(rate) - rate * x
}
print(format("{:.6f}", erm(Waiting, neg_log_likelihood, examples([1, 2, 3, 4])).rate))

print(attempt(fn() = erm(Waiting, neg_log_likelihood, [1, 2, 3, 4])).error)
print(attempt(fn() = erm(Waiting, neg_log_likelihood, normal())).error)
print(attempt(fn() = initial(Linear)).error)
