import "timing.ml"

distribution Noisy {
  x ~ uniform(0, 1)
  flip ~ bernoulli(0.1)
  (x, (0.3 < x < 0.7) != flip)
}
let A = erm(Intervals, zero_one)
report(fn() = pac_experiment(A, zero_one, Noisy, 200, 0.05, count, best = 0.1).risks, mean)
