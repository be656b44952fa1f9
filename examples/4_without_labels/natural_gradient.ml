# The natural gradient measures a step by how much it changes the distribution.
#
# The plain gradient depends on the units of the parameters: a rate that suits one of them may be
# far too small for another. Amari's natural gradient divides by the Fisher information, which is
# the curvature of the Kullback-Leibler divergence between neighbouring members. Its steps are the
# same distributions in whatever units the parameters are written.

hypothesis Bell(unit) : real {
  param centre in real = 0          # counted in the given unit
  param spread in positive = 4
  fn distribution() = normal(centre * unit, spread)
}

let S = sample(normal(5, 1), 100)
let best = normal(mean(S.x), std(S.x))    # of greatest likelihood
fn divergences(A) = [kl(best, h.distribution()) for h in iterates(A, S)]

let (L, rate, steps) = (neg_log_likelihood, 0.4, 40)
fn plain(unit) = divergences(gradient_descent(Bell(unit), L, rate = rate, steps = steps))
fn natural(unit) = divergences(natural_gradient(Bell(unit), L, rate = rate, epochs = steps))
let runs = [{unit: unit, plain: plain(unit), natural: natural(unit)} for unit in [1, 0.1]]

print("The divergence from the best member after", steps, "steps at the same rate:")
print(table([
  {"unit of the centre": run.unit, plain: run.plain[steps], natural: run.natural[steps]}
  for run in runs
], digits = 2))
plot(runs[1].plain, runs[2].plain, runs[1].natural, x = "step", y = "divergence",
  names = ["plain, unit 1", "plain, unit 0.1", "natural, either unit"],
  title = "Descent to the likeliest normal density")

assert_close(fisher(member(Bell(1), spread = 2)), diag([1, 2]) / 2^2, 1e-6)
assert_close(runs[1].natural, runs[2].natural, 1e-6)
assert(runs[1].natural[steps] < 1e-6 and runs[2].plain[steps] > 1)
