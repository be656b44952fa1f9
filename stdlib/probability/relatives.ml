# Families of distributions that are made from those of families.ml.

## The distribution of the sum of df squared standard normals.
##     quantile(chi_squared(3), 0.95)
fn chi_squared(df) {
  _require_positive("chi_squared", "df", df)
  gamma(df / 2, 1 / 2)
}

## The Cauchy distribution, which has no mean.
##     cdf(cauchy(0, 1), 1)
fn cauchy(location = 0, scale = 1) {
  _require_finite("cauchy", "location", location)
  _require_positive("cauchy", "scale", scale)
  student_t(1, location, scale)
}

## The distribution of exp(z), where z is normal(mu, sigma).
##     quantile(lognormal(0, 1), 0.5)
fn lognormal(mu = 0, sigma = 1) {
  _require_finite("lognormal", "mu", mu)
  _require_positive("lognormal", "sigma", sigma)
  _distribution("lognormal", _lognormal_law, {mu: mu, sigma: sigma})
}

fn _logarithm_of(D) = normal(D.mu, D.sigma)

let _lognormal_law = {
  shape: fn(D) = shape(D.mu + D.sigma),
  noise: fn(D, lengths) = exp(_normal_law.noise(_logarithm_of(D), lengths)),
  sweep: fn(D) = exp(_draw(_logarithm_of(D))),
  continuous: fn(_) = true,
  log_density: fn(D, x) = where(x > 0, _normal_law.log_density(_logarithm_of(D), log(x)) - log(x), -inf),
  cdf: fn(D, x) = where(x > 0, cdf(_logarithm_of(D), log(x)), 0),
  quantile: fn(D, p) = exp(quantile(_logarithm_of(D), p)),
  mean: fn(D) = exp(D.mu + D.sigma^2 / 2),
  median: fn(D) = exp(D.mu + 0 * D.sigma),
  variance: fn(D) = exp(2 * D.mu + 2 * D.sigma^2) * _one_less_exp(D.sigma^2),
  entropy: fn(D) = sum(D.mu + 0 * D.sigma) + entropy(_logarithm_of(D)),
  kl: fn(P, Q) = kl(_logarithm_of(P), _logarithm_of(Q)),
}

## The number of trials up to and with the first success, where each succeeds with probability p.
##     cdf(geometric(1 / 6), 4)
fn geometric(p) {
  _require("geometric", "p", "above 0 and at most 1", p, fn(v) = 0 < v <= 1)
  _distribution("geometric", _geometric_law, {p: p})
}

# -log of the chance that so many trials all fail.
fn _minus_log_all_fail(D, trials) = where(trials > 0, -trials * log1p(-D.p), 0)

let _geometric_law = {
  shape: fn(D) = shape(D.p),
  noise: fn(D, lengths) = max(1, ceil(log(_uniform_noise(lengths)) / log1p(-D.p))),
  sweep: fn(D) {
    # Where p depends on another draw, outcomes that would need more terms are left to Monte Carlo.
    if _is_traced(D.p) { assert(all(D.p >= 0.15)) }
    let count = if _is_traced(D.p) { 400 } else { ceil(750 / min(_minus_log_all_fail(D, 1))) + 1 }
    _sweep(count, shape(D.p), fn(k) = (k, D.p * exp(-_minus_log_all_fail(D, k - 1))))
  },
  log_density: fn(D, x) = where(_is_count(x) and x > 0, log(D.p) - _minus_log_all_fail(D, x - 1), -inf),
  cdf: fn(D, x) = _one_less_exp(_minus_log_all_fail(D, floor(x))),
  quantile: fn(D, p) = where(p == 1 and D.p < 1, inf, _inverse_cdf(D, p, 1)),
  mean: fn(D) = 1 / D.p,
  variance: fn(D) = (1 - D.p) / D.p^2,
}

## The distribution of probability vectors whose mean is alpha / sum(alpha).
##     draw(dirichlet([1, 2, 3]))
fn dirichlet(alpha) {
  _require_positive("dirichlet", "alpha", alpha)
  if len(shape(alpha)) != 1 or len(alpha) < 2 { error("dirichlet: alpha must be a list of two numbers or more") }
  _distribution("dirichlet", _dirichlet_law, {alpha: alpha})
}

fn _log_dirichlet_scale(alpha) = lgamma(sum(alpha)) - sum(lgamma(alpha))

# The expectation under P of log_density(Q).
fn _dirichlet_cross(P, Q) = (Q.alpha - 1) @ (_digamma(P.alpha) - _digamma(sum(P.alpha))) + _log_dirichlet_scale(Q.alpha)

let _dirichlet_law = {
  shape: fn(D) = shape(D.alpha),
  draw: fn(D) = softmax(_log_gamma_noise(D.alpha, shape(D.alpha))),
  sweep: fn(D) {
    # Each entry takes a share of what those before it have left.
    let k = len(D.alpha)
    var (left, entries) = (1, [])
    for i in 1..k - 1 {
      let share = _draw(beta(D.alpha[i], sum(D.alpha[i + 1..k])))
      entries = push(entries, left * share)
      left *= 1 - share
    }
    push(entries, left)
  },
  continuous: fn(_) = true,
  log_density: fn(D, x) {
    where(all(x >= 0) and abs(sum(x) - 1) <= 1e-5, sum(_x_log(D.alpha - 1, x)) + _log_dirichlet_scale(D.alpha), -inf)
  },
  mean: fn(D) = D.alpha / sum(D.alpha),
  variance: fn(D) = _mean_of(D) * (1 - _mean_of(D)) / (sum(D.alpha) + 1),
  entropy: fn(D) = -_dirichlet_cross(D, D),
  kl: fn(P, Q) = _dirichlet_cross(P, P) - _dirichlet_cross(P, Q),
}
