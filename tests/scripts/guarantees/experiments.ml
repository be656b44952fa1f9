distribution Step(flip) {
  x ~ uniform(0, 1)
  wrong ~ bernoulli(flip)
  (x, (x > 0.5) != wrong)
}
hypothesis Cuts : interval(0, 1) -> {0, 1} {
  param t in grid(0, 1, 11)
  fn predict(x) = x > t
}
let D = Step(0.1)

# The true risk of a threshold t is 0.1 + 0.8 |t - 0.5|.
fn truth(t) = 0.1 + 0.8 * abs(t - 0.5)
for trial in 1..30 {
  let S = sample(D, trial)
  let parts = decompose(vector(Cuts)[1 + trial % 11], zero_one, S, D)
  let seen = [risk(h, zero_one, S) for h in Cuts]
  assert(parts.exact and parts.risk <= parts.approximation + parts.optimization + 2 * parts.statistical + 1e-12)
  assert_close(parts.approximation, 0.1)
  assert_close(parts.optimization, seen[1 + trial % 11] - min(seen))
  assert_close(parts.statistical, max(abs(seen - truth(linspace(0, 1, 11)))))
}

# For all thresholds, the widest gap is beside a point of the sample, or at 0, 1/2 or 1.
let S = sample(D, 25)
let parts = decompose(erm(Thresholds, zero_one, S), zero_one, S, D)
let cuts = concat(S.x - 1e-9, S.x, [0, 0.5, 1])
assert(not parts.exact and parts.optimization == 0)
assert_close(parts.approximation, 0.1, 1e-3)
assert_close(parts.statistical, max([abs(truth(t) - risk(Thresholds[[t]], zero_one, S)) for t in cuts]), 5e-3)

# With few outcomes an infinite class is searched exactly, and agrees with its finite stand-in.
distribution Coarse {
  x ~ uniform({0.15, 0.45, 0.65, 0.95})
  y ~ bernoulli(x)
  (x, y)
}
for m in 2..8 {
  let T = sample(Coarse, m)
  let (whole, listed) = (decompose(Thresholds[[0.2]], zero_one, T, Coarse), decompose(member(Cuts, t = 0.5), zero_one, T, Coarse))
  assert(whole.exact)
  assert_close([whole.approximation, whole.statistical], [listed.approximation, listed.statistical])
}

# The memoriser's true risk is the volume of the set labelled 1, however many points it has seen.
let clean = sample(Step(0), 100)
assert_close([risk(memorize(clean, 0), zero_one, on) for on in [clean, Step(0)]], [0, 0.5], 1e-6)

print(decompose(erm(Polynomial(1), squared, S), squared, S, D).statistical)

# Without noise, a risk above 0.1 needs all 20 points to miss a stretch of 0.1 on one side of 1/2.
let A = erm(Thresholds, zero_one)
let experiment = pac_experiment(A, zero_one, Step(0), 20, 0.1, 500)
assert(len(experiment.risks) == 500 and experiment.best < 1e-4 and experiment.failure_rate <= 2 * 0.9^20)
print(attempt(fn() = pac_experiment(memorize, zero_one, D, 5, 0.1)).error)

# The mean of m draws of variance 1 has the risks 1 - 1/m on them, and 1 + 1/m on new ones.
distribution Noise {
  x ~ uniform({0})
  y ~ normal(0, 1)
  (x, y)
}
let mean_of = erm(Polynomial(0), squared)
for point in learning_curve(mean_of, squared, Noise, [2, 10], 1000) {
  assert_close([point.train, point.test], [1 - 1 / point.m, 1 + 1 / point.m], 0.07)
}
let rows = sample(Noise, 500)
assert_close(learning_curve(mean_of, squared, rows, [4], 1000)[1].test, 1.25 * variance(rows.y), 0.05)
print(attempt(fn() = learning_curve(mean_of, squared, rows, [500])).error)

for (learner, X, m) in [(A, real, 2), (A, interval(0, 1), 8), (erm(Stumps, zero_one), real^2, 4)] {
  let lunch = no_free_lunch(learner, X, m)
  let again = pac_experiment(learner, zero_one, lunch.distribution, m, 0.124, 400, best = 0)
  assert(lunch.failure_rate >= 1 / 7 and abs(again.failure_rate - lunch.failure_rate) < 0.1)
}
print(attempt(fn() = no_free_lunch(A, 1..5, 3)).error)
