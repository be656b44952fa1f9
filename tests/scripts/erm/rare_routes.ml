# Problems that take the solvers' less usual routes, with optima that can be seen by hand.

# The loss ignores the parameters, so the penalty takes each to its set's point nearest 0.
hypothesis Idle : real -> real { param a in interval(2, 3); param b in real = 5; fn predict(x) = x }
assert_close(params(erm(Idle, squared, examples([1, 2], [1, 3]), l2 = 1)), [2, 0])

# Separable only by a weight that is allowed.
hypothesis Bounded(low, high) : real^2 -> {0, 1} {
  param w in interval(low, high)^2
  bias b in interval(-1, 1)
  fn score(x) = w @ x + b
}
let S = examples([[0, 0], [1, -1.001], [1, -0.999], [-1, 1.001], [-1, 0.999]], [0, 0, 1, 1, 0])
assert(risk(erm(Bounded(1, 2), zero_one, S), zero_one, S) == 0)
# With negative weights and a positive class above the line, at least one pair is out of order.
assert(risk(erm(Bounded(-2, -1), zero_one, S), zero_one, S) >= 0.2)

# A product of matrices inside a class that is piecewise constant.
hypothesis Vote2 : real^2 -> {0, 1} {
  param W in {-1, 1}^(2, 2)
  fn predict(x) = sum((W @ x > 0) + 0) == 2
}
let corners = examples([[2, 1], [1, 2], [-1, 2], [2, -1], [-2, -1]], [1, 0, 0, 1, 0])
assert(risk(erm(Vote2, zero_one, corners), zero_one, corners) == 0)

hypothesis Looping : real -> real {
  param a in real
  fn predict(x) { var n = x; while n > 1 { n /= 2 }; a * n }
}
assert(contains(explain(Looping, squared), "one example at a time"))
assert_close(erm(Looping, squared, examples([3, 8], [1.5, 2])).a, 2, 1e-4)
print("ok")
