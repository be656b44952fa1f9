import "timing.ml"

distribution Wave {
  x ~ uniform(-1, 1)
  noise ~ normal(0, 0.1)
  (x, sin(3 * x) + noise)
}
let H = Polynomial(5)
report(fn() = repeat(count, fn() = erm(H, squared, sample(Wave, 100)).fit.objective), mean)
