# An infinite class that a few functions nearly cover can be learned like a finite one.
#
# The covering number N(r) is how many functions it takes to come within r of every member, at
# every x. It stands in for the size of the class. Cucker and Smale showed that if |h(x) - y| <= M
# throughout, least squares comes within epsilon of the best risk with probability 1 - delta after
# a number of examples of the order of M^4 / epsilon^2 * ln(N(epsilon / 16M) / delta). For a convex
# class, 288 M^2 / epsilon * ln(N(epsilon / 24M) / delta) are enough.

hypothesis Slopes : interval(0, 1) -> interval(-1, 1) {
  param w in interval(-1, 1)
  fn predict(x) = w * x
}

# The best slope is 0.5, and its risk is the variance of the noise, 1/12.
distribution Line {
  x ~ uniform(0, 1)
  noise ~ uniform(-0.5, 0.5)
  (x, 0.5 * x + noise)
}

# Two members are furthest apart at x = 1, so a cover is a row of slopes at most 2 r apart.
let r = 0.3
let cover = linspace(r - 1, 1 - r, covering_number(Slopes, r))
print(format("{} lines are enough to come within {} of every member.", len(cover), r))
plot([member(Slopes, w = w) for w in cover], names = [format("w = {:.2f}", w) for w in cover],
  title = "A cover of the lines w x, for w from -1 to 1")

let (M, delta) = (2, 0.05)
fn sizes(epsilon) {
  let learner = erm(Slopes, squared)
  fn fails(m) = pac_experiment(learner, squared, Line, m, epsilon, trials = 100, best = 1 / 12).failure_rate
  var measured = 1    # to the next power of 2
  while fails(measured) > delta { measured *= 2 }
  {
    epsilon: epsilon, "N(epsilon / 24M)": covering_number(Slopes, epsilon / (24 * M)),
    promised: cucker_smale(Slopes, epsilon, delta, bound = M, convex = true), measured: measured,
  }
}

let rows = map(sizes, [0.1, 0.01, 0.001])
print("Examples that bring least squares within epsilon of the best risk, 95 times in 100:")
print(table(rows))
print("Both grow about as 1 / epsilon, but the promise must also cover the worst distribution.")

assert(len(cover) == ceil(1 / r))
for row in rows {
  assert(row.promised == ceil(288 * M^2 / row.epsilon * log(row["N(epsilon / 24M)"] / delta)))
  assert(row.measured <= row.promised)
}
