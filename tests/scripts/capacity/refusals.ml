# What a class states is marked as assumed, or refuted; what cannot be decided is an error.
let B = {0, 1}
fn refusal(f) = print(words(attempt(f).error, "\n")[1])

hypothesis Boast(v) : interval(0, 1) -> B {
  param t in interval(0, 1)
  let vc_dimension = v
  fn predict(x) = sin(x - t) > 0
}
let bounds = vc_bounds(Boast(1), effort = 0.01)
print(bounds.lower, bounds.upper, bounds.assumed, growth_bound(Boast(1), 9).assumed)
print(growth_bound(Stumps(real^3), 9).assumed, contains(attempt(fn() = vc_bounds(Boast(0))).error, "but it shatters"))
refusal(fn() = vc_dim(Boast(1), effort = 0.01))
refusal(fn() = vc_bounds(Boast(-1)))

# In exact arithmetic these doubles are not in a line, but no member is found that shows it.
refusal(fn() = growth(Linear(real^2, B), [[0, 0.1], [0.1, 0.2], [0.2, 0.3]], effort = 0.001))
refusal(fn() = vc_dim(Linear(real^2, 1..3)))
refusal(fn() = shatters(Boast(1), [0.5, 2]))
refusal(fn() = vc_dim(3))
refusal(fn() = vc_dim(Thresholds, effort = 0))
refusal(fn() = rademacher(Polynomial(1), [1, 2]))
