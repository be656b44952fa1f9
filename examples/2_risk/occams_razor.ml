# Occam's razor: prefer the simpler class, unless the data pay for the richer one.
#
# The empirical risk always favours the richest class. Structural risk minimisation adds a penalty
# to it: a bound on how far the true risk can lie from it in that class. Class k gets the share
# 1 / (k (k + 1)) of delta. The shares add up to at most 1, so with probability 1 - delta all the
# bounds hold at once, and we take the class whose bound on the true risk is least.

# Three intervals are labelled 1, and one label in ten is wrong.
distribution Stripes {
  x ~ uniform(0, 6)
  wrong ~ bernoulli(0.1)
  (x, (sin(pi * x) > 0) != wrong)
}

let (m, delta) = (3000, 0.05)
let classes = [IntervalUnions(k) for k in 1..10]
let S = sample(Stripes, m)

fn judge(k) {
  let h = erm(classes[k], zero_one, S)
  let empirical = risk(h, zero_one, S)
  let penalty = deviation(classes[k], zero_one, m, delta / (k * (k + 1)))
  {
    intervals: k, empirical: empirical, penalty: penalty, bound: empirical + penalty,
    "true": risk(h, zero_one, Stripes),
  }
}

let rows = map(judge, 1..10)
let chosen = srm(classes, zero_one, S, delta)
print("The best union of intervals on 3000 examples, with its risks and its penalty:")
print(table(rows, digits = 3))
print(format("The sample alone would take 10 intervals. The razor takes {}.", chosen.fit.choice))
plot(rows, y = ["empirical", "penalty", "bound"], title = "Fit plus penalty is least at the right class")

assert(chosen.fit.choice == argmin([row.bound for row in rows]))
assert(chosen.fit.choice == 3)
assert(all([row["true"] <= row.bound for row in rows]))
