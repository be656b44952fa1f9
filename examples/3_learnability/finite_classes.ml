# Every finite class can be learned, from a number of examples that grows as the log of its size.
#
# Suppose that some member of H is always right. A member with a risk above epsilon survives m
# examples with probability at most exp(-epsilon m), and there are at most |H| of them. So after
# ln(|H| / delta) / epsilon examples, every member that makes no mistake is probably (1 - delta)
# approximately (epsilon) correct. The promise covers every distribution, so on any one of them
# fewer examples may do.

let (epsilon, delta) = (0.1, 0.05)

# Some of d switches are wired to a lamp, and each of those toggles it.
hypothesis Parities(d) : {0, 1}^d -> {0, 1} {
  param wired in {0, 1}^d
  fn predict(x) = dot(wired, x) % 2
}

distribution Lamp(d) {
  x ~ uniform({0, 1}^d)
  (x, sum(x) % 2)
}

fn sizes(d) {
  let (H, D) = (Parities(d), Lamp(d))
  let learner = erm(H, zero_one)
  fn fails(m) = pac_experiment(learner, zero_one, D, m, epsilon, trials = 200, best = 0).failure_rate
  var measured = 1
  while fails(measured) > delta { measured += 1 }
  let promised = sample_complexity(H, zero_one, epsilon, delta, realizable = true)
  {members: size(H), promised: promised, measured: measured}
}

let rows = map(sizes, [2, 4, 6, 8])
print("Examples that bring the risk to 0.1 or less in 95% of trials:")
print(table(rows))
plot(rows, log = "x", title = "Promised and measured sample sizes")

for row in rows {
  assert(row.promised == ceil(log(row.members / delta) / epsilon))
  # It takes d equations to find d wires.
  assert(log2(row.members) <= row.measured <= row.promised)
}
