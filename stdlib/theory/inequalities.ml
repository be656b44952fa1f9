# The inequalities behind every guarantee, for a loss from 0 to 1 on m examples. Each fails with
# probability at most delta, and is rounded up. docs/theory.md states them.

# Hoeffding's inequality for each member, on both sides.
fn _by_size(log_members, m, delta) = _round_up(sqrt((log_members + log(2 / delta)) / (2 * m)))

# Massart's lemma and McDiarmid's inequality, on both sides.
fn _by_growth(log_growth, m, delta) = _round_up(sqrt(2 * log_growth / m) + sqrt(log(2 / delta) / (2 * m)))

# The risk of a member with no mistake (Blumer and others 1989). The growth is at 2 m points.
fn _consistent_bound(log_growth, m, delta) = _round_up(max(8, 2 * (log_growth + log(2 / delta)) / log(2)) / m)

# The risk by relative deviation (Anthony and Shawe-Taylor 1993). The growth is at 2 m points.
fn _relative_bound(empirical, log_growth, m, delta) {
  let c = 4 * (log_growth + log(4 / delta)) / m
  _round_up(empirical + c / 2 + sqrt(c^2 / 4 + c * empirical))
}

# The risk by the Rademacher complexity on the sample (Bartlett and Mendelson 2002).
fn _rademacher_bound(empirical, complexity, m, delta) {
  _round_up(empirical + complexity + 3 * sqrt(log(2 / delta) / (2 * m)))
}

# How far that complexity can lie above its mean over some draws of signs, by McDiarmid's inequality.
fn _by_signs(draws, m, delta) = _round_up(sqrt(-2 * log(delta) / (m * draws)))

# The risk of a fixed predictor, by the unbiased variance of its losses (Maurer and Pontil 2009).
fn _bernstein_bound(empirical, variance, m, delta) {
  _round_up(empirical + sqrt(2 * variance * log(2 / delta) / m) + 7 * log(2 / delta) / (3 * (m - 1)))
}

# The upper end of a bracket on the last p up to 1 that `allows`, which holds at `low`.
fn _upper_limit(low, allows) {
  var (below, above) = (low, 1)
  for _ in 1..60 {
    let middle = (below + above) / 2
    if allows(middle) { below = middle } else { above = middle }
  }
  above
}

# The largest p with kl(q, p) <= c.
fn _kl_inverse(q, c) {
  if q == 1 { return 1 }
  fn divergence(p) = (if q > 0 { q * log(q / p) } else { 0 }) + (1 - q) * (log1p(-q) - log1p(-p))
  _upper_limit(q, fn(p) = divergence(p) <= c * (1 + 1e-12) + 1e-15)
}

# The p at which k or fewer of n have the chance delta. The slack is for the rounding of lgamma.
fn _clopper_pearson(k, n, delta) {
  if k == n { return 1 }
  let counts = vector(0..k)
  let ways = _log_choose(n, counts)
  let least = log(delta) - 1e-14 * (1 + lgamma(n + 1))
  _upper_limit(0, fn(p) = p < 1 and logsumexp(ways + counts * log(p) + (n - counts) * log1p(-p)) >= least)
}

fn _log_choose(n, k) = lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)

# Covers the rounding of the few operations that gave x.
fn _round_up(x) = x + abs(x) * 1e-14
