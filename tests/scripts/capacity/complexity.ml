# Rademacher complexities, by enumeration in exact fractions; and covering numbers.
for (H, m, known) in [(Thresholds, 4, 19 / 32), (Thresholds, 10, 1067 / 2560), (Intervals, 4, 27 / 32), (Intervals, 10, 315 / 512)] {
  let found = rademacher(H, 1..m, draws = 1024)
  assert(found.exact and found.error == 0)
  assert_close(found.value, known)
}
let sampled = rademacher(Intervals, 1..10, draws = 500)
assert(not sampled.exact and sampled.maximal and abs(sampled.value - 315 / 512) < 4 * sampled.error < 0.04)
# Massart's bound for the 11 labellings of 10 points.
assert_close(sqrt(2 * growth_bound(Thresholds, 10).value / 10), 0.692516, 1e-6)
# Too many labellings to list, so the class's minimiser finds each maximum.
let many = rademacher(Intervals, 1..400, draws = 20)
assert(many.maximal and 0 < many.value < sqrt(2 * log(80201) / 400))

hypothesis Short : ball(3, 1) -> interval(-1, 1) { param w in ball(3, 1); fn predict(x) = dot(w, x) }
assert_close(rademacher(Short, eye(3)).value, 1 / sqrt(3), 1e-5)
assert_close(log(covering_number(Short, 0.1 / 32)), 19.389088, 1e-6)

# Lines through 0 with slopes from 0 to 5 need 5 / (2 * 0.3) balls, rounded up.
hypothesis Slopes : interval(0, 1) -> real { param w in interval(0, 5); fn predict(x) = w * x }
hypothesis Levels : 1..2 -> real { param w in interval(0, 1)^2; fn predict(x) = w[x] }
print(covering_number(Slopes, 0.3), covering_number(Conjunctions(2), 0.1), 4 <= covering_number(Levels, 0.3) <= 16)
hypothesis Steps : interval(0, 1) -> real { param t in interval(0, 1); fn predict(x) = threshold(x - t) }
for H in [Steps, Polynomial(1)] { print(attempt(fn() = covering_number(H, 0.1)).error) }
