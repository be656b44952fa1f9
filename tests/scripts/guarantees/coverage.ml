# Over many samples from known distributions, each kind of bound fails at most delta of the time.

let (delta, trials) = (0.2, 400)

# Three standard errors of a rate that is exactly delta.
let chance = 3 * sqrt(delta * (1 - delta) / trials)
fn failures(trial) = mean(repeat(trials, trial))

distribution Band(flip) {
  x ~ uniform(0, 1)
  wrong ~ bernoulli(flip)
  (x, (0.3 < x < 0.7) != wrong)
}
hypothesis Cuts : interval(0, 1) -> {0, 1} {
  param t in grid(0, 1, 21)
  fn predict(x) = x > t
}
loss costly(h, x, y) in interval(1, 4) = 1 + (h(x) != y) * (1 + 2 * y)

let (Unions, Several) = (IntervalUnions(3), [IntervalUnions(k) for k in 1..3])
for (A, L, D, m, method) in [
  (erm(Cuts, zero_one), zero_one, Band(0.5), 30, nil),
  (erm(Cuts, costly), costly, Band(0.2), 60, nil),
  (erm(Intervals, zero_one), zero_one, Band(0), 100, nil),
  (erm(Intervals, zero_one), zero_one, Band(0.02), 500, nil),
  (erm(Unions, zero_one), zero_one, Band(0.5), 500, nil),
  (erm(Intervals, zero_one), costly, Band(0.1), 300, nil),
  (erm(Thresholds, zero_one), zero_one, Band(0.1), 300, "bits"),
  (srm(Several, zero_one), zero_one, Band(0.1), 500, nil),
] {
  assert(failures(fn() {
    let S = sample(D, m)
    let h = A(S)
    let certificate = certify(h, L, S, delta, method)
    assert(not certificate.vacuous)
    risk(h, L, D) > certificate.bound
  }) <= delta)
}

# validate is tight: it uses most of its delta.
let D = Band(0.1)
let fixed = member(Intervals, a = 0.2, b = 0.6)
fn held_out_failures(L) {
  let truth = risk(fixed, L, D)
  failures(fn() = truth > validate(fixed, L, sample(D, 500), delta).bound)
}
assert(delta / 2 < held_out_failures(zero_one) <= delta + chance)
assert(held_out_failures(costly) <= delta)

let truths = [risk(h, zero_one, D) for h in Cuts]
let gap = deviation(Cuts, zero_one, 50, delta)
assert(failures(fn() {
  let S = sample(D, 50)
  max(abs([risk(h, zero_one, S) for h in Cuts] - truths)) > gap
}) <= delta)
assert(failures(fn() = abs(risk(fixed, zero_one, sample(D, 100)) - 0.26) >= 0.1) <= hoeffding(100, 0.1))

for (H, P, realizable) in [(Cuts, D, false), (Intervals, D, false), (Intervals, Band(0), true)] {
  let m = sample_complexity(H, zero_one, 0.3, delta, realizable)
  assert(pac_experiment(erm(H, zero_one), zero_one, P, m, 0.3, 100).failure_rate <= delta)
}

hypothesis Slopes : interval(-1, 1) -> interval(-1, 1) {
  param w in interval(-1, 1)
  fn predict(x) = w * x
}
distribution Line {
  x ~ uniform(-1, 1)
  noise ~ uniform({-0.5, 0.5})
  (x, x / 2 + noise)
}
let enough = cucker_smale(Slopes, 0.5, delta, bound = 2)
assert(pac_experiment(erm(Slopes, squared), squared, Line, enough, 0.5, 20, best = 0.25).failure_rate <= delta)
print("covered")
