# Estimating a density is minimising the Kullback-Leibler divergence.
#
# Without labels, a hypothesis is a density q, and its loss at x is -log q(x). If the data come from
# P, the true risk is then entropy(P) + KL(P || Q). The entropy does not depend on q, so the least
# risk is the least divergence, and empirical risk minimisation is maximum likelihood. When P is not
# in the class, more data lead to the member nearest to P, and no further.

let P = gamma(4, 1)    # skewed, with mean 4 and variance 4

hypothesis Bell : real {
  param centre in real
  param spread in positive
  fn distribution() = normal(centre, spread)
}

loss surprise(h, x) = -log_density(h.distribution(), x)

let sizes = [10, 100, 1000, 10_000]
let fits = [erm(Bell, surprise, sample(P, m)) for m in sizes]
print(table([
  {examples: m, centre: h.centre, spread: h.spread, "true risk": risk(h, surprise, P),
    divergence: kl(P, h.distribution())}
  for (m, h) in zip(sizes, fits)
], digits = 4))

# Of all normal densities, the nearest to P is the one with its mean and variance.
let (h, least) = (fits[len(fits)], kl(P, normal(4, 2)))
print(format("In each row, true risk - divergence is the entropy of P, {:.4g}.", entropy(P)))
print(format("No normal density has a divergence below {:.4g}, since P is not normal.", least))
plot(P, h, names = ["P", "the fitted normal density"], x_range = [-2, 12],
  title = "The normal density nearest to a skewed one")

for g in fits { assert_close(risk(g, surprise, P), entropy(P) + kl(P, g.distribution()), 1e-6) }
assert(least <= kl(P, h.distribution()) < least + 0.003)
