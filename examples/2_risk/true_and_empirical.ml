# The true risk is what we care about, and the empirical risk is what we can see.
#
# The true risk of h is its expected loss on a new example; the empirical risk is its mean loss on
# the sample. For an h fixed in advance, the second is an unbiased estimate of the first. For the h
# that was chosen because it did well on the sample, it is too hopeful: the choice favours whatever
# the sample happened to flatter.

let flip = 0.2
distribution Noisy {
  x ~ uniform(0, 1)
  wrong ~ bernoulli(flip)
  (x, (x > 0.5) != wrong)
}

fn cut(t) = member(Thresholds, t = t)
let S = sample(Noisy, 30)
plot([
  {threshold: t, "true risk": risk(cut(t), zero_one, Noisy), "empirical risk": risk(cut(t), zero_one, S)}
  for t in linspace(0, 1, 101)
], title = "The risk of each threshold, and what 30 examples show of it")

let fixed = learning_curve(fn(S) = cut(0.5), zero_one, Noisy, sizes = [30], trials = 1000)[1]
let chosen = learning_curve(erm(Thresholds, zero_one), zero_one, Noisy, sizes = [30], trials = 1000)[1]
print("On average over 1000 samples of 30:")
print(table([
  {threshold: "fixed at 0.5", "empirical risk": fixed.train, "true risk": fixed.test},
  {threshold: "best on the sample", "empirical risk": chosen.train, "true risk": chosen.test},
], digits = 3))

# Between t and 0.5 the threshold is wrong unless the label is flipped.
assert_close(risk(cut(0.8), zero_one, Noisy), flip + (1 - 2 * flip) * 0.3)
assert_close(fixed.train, flip, tolerance = 0.01)
assert(chosen.train < flip < chosen.test)
